import { Failure } from '../../protocol/failure.ts';
import type { Conversation } from '../../protocol/views.ts';
import type { Db } from '../db/tables.ts';
import { type Caller, found, mayRead } from '../people/access.ts';
import { newestIn } from './newest.ts';
import { readableRooms } from './rooms.ts';
import { unreadColumns } from './unread.ts';

function select(db: Db, caller: Caller) {
  const { unread, mentions, firstUnread } = unreadColumns(caller.person, 'conversation', 'c.id');
  return db
    .selectFrom('conversations as c')
    .innerJoin('rooms', 'rooms.id', 'c.room')
    .leftJoin('agents', (join) => join.onRef('agents.id', '=', 'c.agent').on('agents.removedAt', 'is', null))
    .select(['c.id', 'rooms.workspace', 'c.room', 'c.job', 'c.title', 'c.updatedAt'])
    .select(['agents.id as agent', 'agents.name as agentName'])
    .select([unread, mentions, firstUnread])
    .select((eb) => [
      eb.fn.coalesce('c.archivedAt', 'rooms.archivedAt').as('archivedAt'),
      eb
        .exists(eb.selectFrom('turns').select('id').whereRef('conversation', '=', 'c.id').where('endedAt', 'is', null))
        .as('active'),
    ])
    .orderBy('c.updatedAt', 'desc')
    .orderBy('c.id', 'desc');
}

async function viewsOf(query: ReturnType<typeof select>): Promise<Conversation[]> {
  return (await query.execute()).map(({ agent, agentName, active, archivedAt, ...row }) => ({
    ...row,
    agent: agent && agentName ? { id: agent, name: agentName } : null,
    archived: archivedAt !== null,
    active: Boolean(active),
  }));
}

export async function conversationView(db: Db, caller: Caller, id: string): Promise<Conversation> {
  const [view] = await viewsOf(select(db, caller).where('c.id', '=', id).where(mayRead(caller, 'c.room')));
  return found(view, 'conversation', id);
}

/** A page of a room that the caller is known to be able to read. */
export function listConversations(
  db: Db,
  caller: Caller,
  { room, archived, before, limit }: { room: string; archived: boolean; before?: string; limit: number },
): Promise<Conversation[]> {
  const query = select(db, caller)
    .where('c.room', '=', room)
    .where('c.job', 'is', null)
    .where('c.archivedAt', archived ? 'is not' : 'is', null)
    .limit(limit);
  if (!before) return viewsOf(query);
  const [, time, id = ''] = /^(\d{1,15})\.(\w+)$/.exec(before) ?? [];
  if (!time) throw new Failure('invalid_request', 'before: must be the `next` of the previous page.');
  return viewsOf(
    query.where(({ eb, refTuple, tuple }) => eb(refTuple('c.updatedAt', 'c.id'), '<', tuple(Number(time), id))),
  );
}

export async function recentConversations(
  db: Db,
  caller: Caller,
  workspace: string,
  limit: number,
): Promise<Conversation[]> {
  const newest = await newestIn(db, readableRooms(db, caller, workspace).where('archivedAt', 'is', null), limit);
  return viewsOf(select(db, caller).where('c.id', 'in', ['', ...newest]));
}
