import { sql } from 'kysely';
import { Failure } from '../../protocol/failure.ts';
import { ALIVE } from '../cluster/wire.ts';
import { isPostgres, lock } from '../db/locks.ts';
import { checkServer, versionOf } from '../db/migrations.ts';
import type { Db } from '../db/tables.ts';
import { databaseOf, type Place } from './place.ts';
import { dropSchema, schemaAt } from './schema.ts';

/** How many rows a hub may have from being started and looked at. In any other table, one row is data. */
const FIRST_ROWS: Record<string, number> = { people: 1, workspaces: 1, members: 1, rooms: 1, pushKeys: 1 };
const INCIDENTAL: Record<string, string> = {
  credentials: `kind <> 'api'`,
  devices: `kind = 'local'`,
  ...Object.fromEntries(['audit', 'guesses', 'joins', 'requests', 'subscriptions'].map((table) => [table, 'true'])),
};

/** Leaves the database with no hub in it, or refuses. A replica that starts now waits for the transaction's end. */
export async function vacate(db: Db, place: Place): Promise<void> {
  const database = databaseOf(place);
  if (isPostgres(db)) {
    await checkServer(db);
    await lock(db, 'writes');
    if ((await sql.raw(ALIVE).execute(db)).rows.length > 0)
      throw new Failure('running', `A hub is running on ${database}. Stop every replica first.`);
  }
  const version = await versionOf(db);
  if (version === 0) return;
  const schema = await schemaAt(version);
  for (const table of schema.keys()) {
    const { rows } = await sql`select 1 from ${sql.id(table)} where not (${sql.raw(INCIDENTAL[table] ?? 'false')})
      limit 1 offset ${sql.lit(FIRST_ROWS[table] ?? 0)}`.execute(db);
    if (rows.length === 0) continue;
    const mend = place.postgres
      ? 'Create an empty database, and give its URL'
      : `Move ${place.home.hub} aside, or set another GANGWAY_HOME`;
    throw new Failure('not_empty', `${database} has data (${table}), which a restore never replaces. ${mend}.`);
  }
  await dropSchema(db, schema);
}
