import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Kysely } from 'kysely';
import writeFileAtomic from 'write-file-atomic';
import type { Home } from '../../home/paths.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { migrate } from './migrations.ts';
import type { Postgres } from './shared-key.ts';
import { sqliteDialect } from './sqlite.ts';
import type { Db } from './tables.ts';
import { Vault } from './vault.ts';

/** Opens the hub's database, brought up to date, and its key. */
export async function openDatabase(home: Home, postgres?: Postgres): Promise<{ db: Db; vault: Vault }> {
  let db: Db | undefined;
  try {
    db = await connect(home, postgres);
    await migrate(db);
    const vault = new Vault(keyFileOf(home, postgres));
    if (postgres) vault.keep(await (await import('./shared-key.ts')).sharedKey(db, postgres, vault.key()));
    rememberDatabase(home, postgres);
    return { db, vault };
  } catch (error) {
    await db?.destroy();
    throw databaseFailure(error, home, postgres);
  }
}

export async function connect(home: Home, postgres?: Postgres): Promise<Db> {
  return new Kysely({
    dialect: postgres ? (await import('./postgres.ts')).postgresDialect(postgres.url) : sqliteDialect(home.database),
  });
}

export function databaseFailure(error: unknown, home: Home, postgres?: Postgres): Failure {
  if (error instanceof Failure) return error;
  return new Failure(
    'database',
    postgres
      ? `PostgreSQL: ${messageOf(error)}. Check the database URL, and that the server runs and lets this user create tables.`
      : `${home.database}: ${messageOf(error)}. Check the disk and the file, or \`gangway restore\` a backup.`,
  );
}

export const keyFileOf = (home: Home, postgres?: Postgres): string => (postgres ? home.sharedKey : home.fuelKey);

const urlFileOf = (home: Home): string => join(home.hub, 'database.url');

/** A backup is run from a shell or a timer that lacks the hub's environment, and must not take a stale SQLite file. */
export function rememberDatabase(home: Home, postgres?: Postgres): void {
  if (postgres) writeFileAtomic.sync(urlFileOf(home), postgres.url, { mode: 0o600 });
  else rmSync(urlFileOf(home), { force: true });
}

/** Undefined if this home's hub last ran on SQLite, or never. */
export function lastDatabaseUrl(home: Home): string | undefined {
  return existsSync(urlFileOf(home)) ? readFileSync(urlFileOf(home), 'utf8') : undefined;
}
