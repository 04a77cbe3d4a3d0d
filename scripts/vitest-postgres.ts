import { Kysely } from 'kysely';
import type { TestProject } from 'vitest/node';
import { migrate } from '../src/hub/db/migrations.ts';
import { postgresDialect } from '../src/hub/db/postgres.ts';
import type { Db } from '../src/hub/db/tables.ts';
import { TEMPLATE } from '../test/kit/database.ts';
import { query, startPostgres } from '../test/kit/postgres.ts';

/** Starts the one server on which each hub of the `postgres` project gets a database. */
export default async function setup(project: TestProject) {
  const server = await startPostgres();
  try {
    await query(server.url, `create database ${TEMPLATE}`);
    const db: Db = new Kysely({ dialect: postgresDialect(new URL(TEMPLATE, server.url).href) });
    await migrate(db).finally(() => db.destroy());
  } catch (error) {
    await server.close();
    throw error;
  }
  project.config.env = { ...project.config.env, TEST_POSTGRES_URL: server.url };
  return server.close;
}
