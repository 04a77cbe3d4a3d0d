import { sql } from 'kysely';
import type { Db } from '../db/tables.ts';
import type { readableRooms } from './rooms.ts';

/**
 * The ids of the listed conversations that were active last in these rooms. It merges the head of each room's index,
 * which is quicker than sorting all of a workspace's conversations.
 */
export async function newestIn(db: Db, rooms: ReturnType<typeof readableRooms>, limit: number): Promise<string[]> {
  const listed = db
    .selectFrom('conversations')
    .where('job', 'is', null)
    .where('conversations.archivedAt', 'is', null)
    .orderBy('updatedAt', 'desc');
  const latest = listed.select('updatedAt').where('room', '=', sql.ref<string>('rooms.id')).limit(1);
  const heads = await rooms
    .clearSelect()
    .select(['rooms.id', sql<number>`coalesce(${latest}, 0)`.as('head')])
    .orderBy('head', 'desc')
    .limit(limit)
    .execute();
  let newest: { id: string; updatedAt: number }[] = [];
  for (const { id, head } of heads) {
    const floor = newest[limit - 1]?.updatedAt ?? 0;
    if (head <= floor) break;
    const newer = listed.select(['id', 'updatedAt']).where('room', '=', id).where('updatedAt', '>', floor);
    newest = [...newest, ...(await newer.limit(limit).execute())].sort((a, b) => b.updatedAt - a.updatedAt);
  }
  return newest.slice(0, limit).map(({ id }) => id);
}
