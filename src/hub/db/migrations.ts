import { sql } from 'kysely';
import { Failure } from '../../protocol/failure.ts';
import { isPostgres, lock } from './locks.ts';
import { ACCOUNTS } from './migrations/accounts.ts';
import { BUDGETS } from './migrations/budgets.ts';
import { CORE } from './migrations/core.ts';
import { DECISIONS } from './migrations/decisions.ts';
import { FILES } from './migrations/files.ts';
import { JOBS } from './migrations/jobs.ts';
import { LOOKUPS } from './migrations/lookups.ts';
import { OPERATIONS } from './migrations/operations.ts';
import { OVERVIEW } from './migrations/overview.ts';
import { PEERS } from './migrations/peers.ts';
import { POSTGRES_SEARCH } from './migrations/postgres-search.ts';
import { QUEUES } from './migrations/queues.ts';
import { REPLICAS } from './migrations/replicas.ts';
import { ROOMS } from './migrations/rooms.ts';
import { SCHEDULES } from './migrations/schedules.ts';
import { SEARCH } from './migrations/search.ts';
import { TASKS } from './migrations/tasks.ts';
import { TRANSFERS } from './migrations/transfers.ts';
import { WEBHOOKS } from './migrations/webhooks.ts';
import { only } from './prepared.ts';
import type { Db } from './tables.ts';

/** SQL that both dialects take, with semicolons between the statements, or else a list of statements for each. */
type Migration = string | { sqlite: string[]; postgres: string[] };

/** A released migration never changes: add the next one. */
const MIGRATIONS: Migration[] = [
  CORE,
  ACCOUNTS,
  ROOMS,
  JOBS,
  FILES,
  DECISIONS,
  SCHEDULES,
  WEBHOOKS,
  { sqlite: SEARCH, postgres: POSTGRES_SEARCH },
  OVERVIEW,
  TASKS,
  PEERS,
  TRANSFERS,
  REPLICAS,
  OPERATIONS,
  QUEUES,
  BUDGETS,
  LOOKUPS,
];

export const SCHEMA_VERSION = MIGRATIONS.length;

const OLDEST_POSTGRES = 15;
/** The type in a column's definition. */
const COLUMN_TYPE = /(?<=(?:[(,]|add column)\s*"?\w+"? )(?:text|integer)\b/g;
/** As SQLite has them: text in the order of its bytes, whatever the server's locale, and integers of 64 bits. */
const POSTGRES_TYPES: Record<string, string> = { text: 'text collate "C"', integer: 'bigint' };

export async function migrate(db: Db): Promise<void> {
  if (isPostgres(db)) await checkServer(db);
  const found = await versionOf(db);
  // Only now, since this writes to the file.
  if (!isPostgres(db)) await sql`pragma journal_mode = wal`.execute(db);
  if (found === MIGRATIONS.length) return;
  await db.transaction().execute((trx) => migrateIn(trx));
}

/** Call it in a transaction. */
export async function migrateIn(trx: Db, upTo = SCHEMA_VERSION): Promise<void> {
  await lock(trx, 'writes');
  await sql`create table if not exists migrations (version integer primary key)`.execute(trx);
  // Another replica may have had the lock first.
  const current = await versionOf(trx);
  for (const [index, migration] of MIGRATIONS.slice(0, upTo).entries()) {
    if (index < current) continue;
    for (const statement of statementsOf(migration, isPostgres(trx))) await sql.raw(statement).execute(trx);
    await sql`insert into migrations values (${index + 1})`.execute(trx);
  }
}

function statementsOf(migration: Migration, postgres: boolean): string[] {
  if (typeof migration !== 'string') return postgres ? migration.postgres : migration.sqlite;
  return (postgres ? migration.replace(COLUMN_TYPE, (type) => POSTGRES_TYPES[type] ?? type) : migration).split(';');
}

/** Refuses a database that is newer than this program. */
export async function versionOf(db: Db): Promise<number> {
  const table = isPostgres(db)
    ? sql`select 1 from pg_tables where schemaname = current_schema() and tablename = 'migrations'`
    : sql`select 1 from sqlite_master where name = 'migrations'`;
  if ((await table.execute(db)).rows.length === 0) return 0;
  const { rows } = await sql<{ version: number | null }>`select max(version) as version from migrations`.execute(db);
  const version = rows[0]?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new Failure('database_newer', "The hub's database was written by a newer Gangway. Update Gangway.");
}

export async function checkServer(db: Db): Promise<void> {
  const settings = sql<{ version: string; encoding: string }>`
    select current_setting('server_version') as version, current_setting('server_encoding') as encoding`;
  const { version, encoding } = only((await settings.execute(db)).rows);
  if (Number.parseInt(version, 10) < OLDEST_POSTGRES) {
    throw new Failure('database', `PostgreSQL ${version} is too old for the hub. Use ${OLDEST_POSTGRES} or later.`);
  }
  if (encoding !== 'UTF8') {
    const mend = "Make one with `create database NAME encoding 'UTF8' template template0`.";
    throw new Failure('database', `The PostgreSQL database is in ${encoding}, and the hub needs UTF8. ${mend}`);
  }
}
