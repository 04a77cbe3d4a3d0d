import { Option } from 'commander';
import type { Postgres } from '../hub/db/shared-key.ts';
import { Failure } from '../protocol/failure.ts';

export interface DatabaseFlag {
  databaseUrl?: string;
}

export function databaseOption(): Option {
  return new Option(
    '--database-url <URL>',
    'PostgreSQL in place of SQLite; put one with a password in GANGWAY_DATABASE_URL',
  );
}

/** A daemon or a successor gets the URL in its environment, never in its arguments: it may hold a password. */
export function takeDatabaseFlag({ databaseUrl }: DatabaseFlag): Postgres | undefined {
  if (databaseUrl !== undefined) process.env.GANGWAY_DATABASE_URL = databaseUrl;
  return postgresOf(process.env);
}

export function postgresOf(env: NodeJS.ProcessEnv): Postgres | undefined {
  const url = env.GANGWAY_DATABASE_URL?.trim();
  if (url === undefined) return undefined;
  // An empty one is more likely a slip than a wish for a second, empty hub on SQLite.
  if (!/^postgres(ql)?:\/\//i.test(url))
    throw new Failure(
      'usage',
      'The database URL must look like postgres://user@host/database. Leave it unset for SQLite.',
    );
  // It would be read as a host or a database, which errors repeat.
  if (/^\w+:\/\/[^/?#]*[/?#].*@/.test(url))
    throw new Failure(
      'usage',
      'The database URL has a /, ? or # before an @. In a password, write them as %2F, %3F and %23; and an @ as %40.',
    );
  return { url, passphrase: env.GANGWAY_HUB_KEY?.trim() || undefined };
}
