import { existsSync } from 'node:fs';
import type { Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Postgres } from '../db/shared-key.ts';

/** For people to read, so without the user, the password and the URL's parameters. */
export async function databaseName(home: Home, postgres?: Postgres): Promise<string> {
  if (!postgres) return `SQLite, ${home.database}`;
  const { host, port, database } = new (await import('pg')).default.Client(postgres.url);
  return `PostgreSQL, ${database} at ${host}:${port}`;
}

/** For a start without a database URL. */
export function refuseSecondHub(home: Home): void {
  if (!existsSync(home.sharedKey)) return;
  throw new Failure(
    'database',
    `The hub of ${home.root} runs on PostgreSQL, and would be another hub on SQLite. Set GANGWAY_DATABASE_URL; or, if you do want SQLite, move ${home.sharedKey} away.`,
  );
}
