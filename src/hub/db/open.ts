import { Kysely } from 'kysely';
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
    db = new Kysely({
      dialect: postgres ? (await import('./postgres.ts')).postgresDialect(postgres.url) : sqliteDialect(home.database),
    });
    await migrate(db);
    const vault = new Vault(postgres ? home.sharedKey : home.fuelKey);
    if (postgres) vault.keep(await (await import('./shared-key.ts')).sharedKey(db, postgres, vault.key()));
    return { db, vault };
  } catch (error) {
    await db?.destroy();
    if (error instanceof Failure) throw error;
    throw new Failure(
      'database',
      postgres
        ? `PostgreSQL: ${messageOf(error)}. Check the database URL, and that the server runs and lets this user create tables.`
        : `${home.database}: ${messageOf(error)}. Check the disk and the file, or \`gangway restore\` a backup.`,
    );
  }
}
