import { allPages } from './all-pages.ts';
import type { Call } from './client.ts';
import type { Member } from './people.ts';

/** Every page of the current workspace's members. */
export function allMembers(call: Call): Promise<Member[]> {
  return allPages(async (after?: string) => {
    const { members, next } = await call('GET /members', { query: { after } });
    return [members, next];
  });
}
