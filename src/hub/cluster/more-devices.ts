import { isPostgres } from '../db/locks.ts';
import type { Db } from '../db/tables.ts';

/**
 * Locks further devices, in a transaction that holds one already. To wait for them could be a deadlock, which
 * PostgreSQL takes a second to find. So it reports one at once, and `transact` begins again, alone.
 */
export async function lockMoreDevices(db: Db, ids: string[]): Promise<void> {
  if (!isPostgres(db)) return;
  const locked = await db
    .selectFrom('devices')
    .select('id')
    .where('id', 'in', ids)
    .forNoKeyUpdate()
    .skipLocked()
    .execute();
  if (locked.length < new Set(ids).size)
    throw Object.assign(new Error('Another transaction holds a device of this pool.'), { code: '40P01' });
}
