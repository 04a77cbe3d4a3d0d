import { sql } from 'kysely';
import { Failure } from '../../protocol/failure.ts';
import { isPostgres, lock } from './locks.ts';
import { ACCOUNTS } from './migrations/accounts.ts';
import { CORE } from './migrations/core.ts';
import { DECISIONS } from './migrations/decisions.ts';
import { FILES } from './migrations/files.ts';
import { JOBS } from './migrations/jobs.ts';
import { OVERVIEW } from './migrations/overview.ts';
import { PEERS } from './migrations/peers.ts';
import { REPLICAS } from './migrations/replicas.ts';
import { ROOMS } from './migrations/rooms.ts';
import { SCHEDULES } from './migrations/schedules.ts';
import { SEARCH } from './migrations/search.ts';
import { TASKS } from './migrations/tasks.ts';
import { TRANSFERS } from './migrations/transfers.ts';
import { WEBHOOKS } from './migrations/webhooks.ts';
import type { Db } from './tables.ts';

/** SQL that both dialects take: statements between semicolons, or a list of them. A released migration never changes: add the next one. */
const MIGRATIONS: (string | string[])[] = [
  CORE,
  ACCOUNTS,
  ROOMS,
  JOBS,
  FILES,
  DECISIONS,
  SCHEDULES,
  WEBHOOKS,
  SEARCH,
  OVERVIEW,
  TASKS,
  PEERS,
  TRANSFERS,
  REPLICAS,
];

export async function migrate(db: Db): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await lock(trx, 'writes');
    await sql`create table if not exists migrations (version integer primary key)`.execute(trx);
    const { rows } = await sql<{ version: number | null }>`select max(version) as version from migrations`.execute(trx);
    const current = rows[0]?.version ?? 0;
    if (current > MIGRATIONS.length) {
      throw new Failure('database_newer', "The hub's database was written by a newer Gangway. Update Gangway.");
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < current) continue;
      if (isPostgres(trx) && migration === SEARCH) continue;
      const statements = typeof migration === 'string' ? migration.split(';') : migration;
      for (const statement of statements) await sql.raw(statement).execute(trx);
      await sql`insert into migrations values (${index + 1})`.execute(trx);
    }
  });
}
