import { hostname } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import type { Home } from '../../home/paths.ts';
import { digest } from '../../home/tokens.ts';
import { isPostgres } from '../db/locks.ts';
import { connect, databaseFailure } from '../db/open.ts';
import type { Postgres } from '../db/shared-key.ts';
import type { Db } from '../db/tables.ts';

/** Where a hub keeps its state. */
export interface Place {
  home: Home;
  postgres?: Postgres;
}

export type Progress = (table: string, rows: number) => void;

export const certificateOf = (home: Home): string => join(home.tls, 'hub.pem');

export const originOf = (home: Home): string => digest(`${hostname()} ${home.root}`);

/** With no user and no password. */
export function databaseOf({ home, postgres }: Place): string {
  return postgres?.url.replace(/\/\/[^/]*@/, '//').replace(/\?.*/, '') ?? home.database;
}

/** One transaction, which may take as long as the disk needs. One that reads sees a snapshot, and holds up no writer. */
export async function inTransaction<T>(place: Place, how: 'read' | 'write', work: (db: Db) => Promise<T>): Promise<T> {
  let db: Db | undefined;
  try {
    db = await connect(place.home, place.postgres);
    // It cannot be changed inside a transaction. See `suspendReferences`.
    if (!isPostgres(db)) await sql`pragma foreign_keys = off`.execute(db);
    return await db.transaction().execute(async (trx) => {
      if (isPostgres(trx)) {
        if (how === 'read') await sql`set transaction isolation level repeatable read, read only`.execute(trx);
        await sql`set local idle_in_transaction_session_timeout = 0`.execute(trx);
        await sql`set local statement_timeout = 0`.execute(trx);
      }
      return work(trx);
    });
  } catch (error) {
    throw databaseFailure(error, place.home, place.postgres);
  } finally {
    await db?.destroy();
  }
}
