import { PostgresAdapter, sql } from 'kysely';
import type { Db } from './tables.ts';

/** The first halves of our advisory locks. */
export const LOCKS = { writes: 0x67770001, index: 0x67770002, replicas: 0x67770003 } as const;

export function isPostgres(db: Db): boolean {
  return db.getExecutor().adapter instanceof PostgresAdapter;
}

/** Held to the end of the transaction. SQLite needs none: it runs one transaction at a time. */
export async function lock(db: Db, name: keyof typeof LOCKS, how: 'alone' | 'shared' = 'alone'): Promise<void> {
  if (!isPostgres(db)) return;
  await sql.raw(`select pg_advisory_xact_lock${how === 'shared' ? '_shared' : ''}(${LOCKS[name]}, 0)`).execute(db);
}

/**
 * Whoever reads or changes a device's queue holds its row, so that no slot is given twice and no turn overlooked.
 * Gives the replica that holds its link, if one does.
 */
export async function lockDevice(db: Db, id: string): Promise<number | null> {
  if (!isPostgres(db)) return null;
  const locking = sql<{ replica: number | null }>`select replica from devices where id = ${id} for no key update`;
  return (await locking.execute(db)).rows[0]?.replica ?? null;
}
