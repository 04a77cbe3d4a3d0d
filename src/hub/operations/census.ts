import type { Db } from '../db/tables.ts';

/** A turn whose end is older than this has been committed, whichever replica's clock dated it. */
const SETTLED_MS = 60_000;

export interface Count {
  open: { status: string; turns: number; oldest: number }[];
  ended: { status: string; turns: number }[];
}

/** Counts the whole hub's turns from the tables, so that a turn itself counts nothing. One count at a time. */
export function census(db: Db, since: number): () => Promise<Count> {
  const settled = new Map<string, number>();
  let from = since;
  const endedFrom = (time: number) =>
    db
      .selectFrom('turns')
      .select(({ fn }) => ['status', fn.countAll<number>().as('turns')])
      .where('endedAt', '>=', time)
      .groupBy('status');

  return async () => {
    const until = Math.max(from, Date.now() - SETTLED_MS);
    for (const { status, turns } of await endedFrom(from).where('endedAt', '<', until).execute())
      settled.set(status, (settled.get(status) ?? 0) + turns);
    from = until;
    const open = await db
      .selectFrom('turns')
      .select(({ fn }) => ['status', fn.countAll<number>().as('turns'), fn.min<number>('createdAt').as('oldest')])
      .where('endedAt', 'is', null)
      .groupBy('status')
      .execute();
    const earlier = [...settled].map(([status, turns]) => ({ status, turns }));
    return { open, ended: [...earlier, ...(await endedFrom(from).execute())] };
  };
}
