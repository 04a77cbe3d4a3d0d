import { allPages } from './all-pages.ts';
import type { Call } from './client.ts';
import type { Room, RoomMember } from './views.ts';

/** How a room is written: `#name`, or the names of those in a direct message. */
export function roomTitle({ kind, name }: Pick<Room, 'kind' | 'name'>): string {
  return kind === 'direct' ? name : `#${name}`;
}

export function allRooms(call: Call, archived = false): Promise<Room[]> {
  return allPages(async (after?: string) => {
    const { rooms, next } = await call('GET /rooms', { query: { after, archived: archived ? 'true' : undefined } });
    return [rooms, next];
  });
}

/** Those of a room, or of the whole workspace. */
export function allMembers(call: Call, room?: string): Promise<RoomMember[]> {
  return allPages(async (after?: string) => {
    const query = { after };
    const { members, next } = await (room
      ? call('GET /rooms/:id/members', { id: room, query })
      : call('GET /directory', { query }));
    return [members, next];
  });
}

/** What to know before an agent is let into a room. Null if there is none among them. */
export function recordsNotice(members: RoomMember[]): string | null {
  const lines = members
    .filter(({ records }) => records)
    .map(
      ({ name, records }) =>
        `@${name} keeps its records on ${records}. The owner can read there all that it is told and does in this room, also without being a member.`,
    );
  return lines.join('\n') || null;
}
