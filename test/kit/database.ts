import { randomBytes } from 'node:crypto';
import { Kysely, sql } from 'kysely';
import type { Home } from '../../src/home/paths.ts';
import { isPostgres } from '../../src/hub/db/locks.ts';
import { postgresDialect } from '../../src/hub/db/postgres.ts';
import { sqliteDialect } from '../../src/hub/db/sqlite.ts';
import type { Db } from '../../src/hub/db/tables.ts';
import { query } from './postgres.ts';

/** A database with every migration run, which takes less time to copy than to make. */
export const TEMPLATE = 'migrated';

/** The server of the `postgres` project. Other tests have none. */
export const projectServer = () => process.env.TEST_POSTGRES_URL;

/** A database for one hub, if this test runs on PostgreSQL. */
export async function borrowDatabase() {
  const server = projectServer();
  if (!server) return undefined;
  const name = `hub_${randomBytes(6).toString('hex')}`;
  await query(server, `create database ${name} template ${TEMPLATE}`);
  return { url: new URL(name, server).href, drop: () => query(server, `drop database ${name} with (force)`) };
}

/** A connection of the test's own to a hub's database, whichever kind it is. */
export function databaseOf({ home, databaseUrl }: { home: Home; databaseUrl?: string }): Db {
  return new Kysely({ dialect: databaseUrl ? postgresDialect(databaseUrl) : sqliteDialect(home.database) });
}

/** Every row of every table, as text, by the table's name. */
export async function contentsOf(hub: Parameters<typeof databaseOf>[0]): Promise<Record<string, string>> {
  const db = databaseOf(hub);
  const tables = isPostgres(db)
    ? sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`
    : sql<{ name: string }>`select name from sqlite_master where type = 'table'`;
  const contents: Record<string, string> = {};
  for (const { name } of (await tables.execute(db)).rows) {
    // FTS5 numbers the pages that record deletions beyond what JavaScript can count.
    const columns = name === 'searchIndex_data' ? sql`block` : sql`*`;
    const { rows } = await sql`select ${columns} from ${sql.table(name)}`.execute(db);
    contents[name] = rows
      .map((row) => JSON.stringify(row))
      .sort()
      .join('\n');
  }
  await db.destroy();
  return contents;
}
