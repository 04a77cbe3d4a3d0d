import { sql } from 'kysely';
import type { RecentMessage } from '../../protocol/overview.ts';
import { clip } from '../../protocol/text.ts';
import type { Db } from '../db/tables.ts';
import type { Caller } from '../people/access.ts';
import { newestIn } from '../rooms/newest.ts';
import { readableRooms } from '../rooms/rooms.ts';

const CONVERSATIONS = 15;
const EXCERPT_CHARS = 240;

export async function recentMessages(db: Db, caller: Caller, workspace: string): Promise<RecentMessage[]> {
  const lately = await newestIn(db, readableRooms(db, caller, workspace), CONVERSATIONS);
  // A reply has no text until its turn has ended.
  const lastSaid = sql<string>`(select said.id from messages said where said.conversation = c.id
    and said.text <> '' and said."deletedAt" is null order by said.position desc limit 1)`;
  const rows = await db
    .selectFrom('conversations as c')
    .innerJoin('messages as m', (join) => join.on('m.id', '=', lastSaid))
    .leftJoin('people', 'people.id', 'm.person')
    .leftJoin('agents', 'agents.id', 'm.agent')
    .select(['m.conversation', 'c.room', 'c.title', 'm.position', 'm.person', 'm.agent', 'm.createdAt'])
    .select(sql<string>`coalesce(people.name, agents.name)`.as('name'))
    .select(sql<string>`substr(m.text, 1, ${sql.lit(EXCERPT_CHARS + 1)})`.as('text'))
    .where('c.id', 'in', ['', ...lately])
    .orderBy('c.updatedAt', 'desc')
    .orderBy('c.id', 'desc')
    .execute();
  return rows.map(({ person, agent, name, text, ...row }) => ({
    ...row,
    author: { kind: person ? 'person' : 'agent', id: person ?? agent ?? '', name },
    text: clip(text, EXCERPT_CHARS),
  }));
}
