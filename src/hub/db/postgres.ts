import { type Dialect, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';

const CONNECTIONS = 10;
const CONNECT_MS = 10_000;
const MAX_STATEMENTS = 500;
/** A replica that freezes in a transaction must not hold the others up for long. */
const IDLE_IN_TRANSACTION_MS = 15_000;

const NUMBERS: number[] = [pg.types.builtins.INT8, pg.types.builtins.NUMERIC];

export function settingsFor(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: 'gangway',
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_MS,
    idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
    types: { getTypeParser: (id: number) => (NUMBERS.includes(id) ? Number : pg.types.getTypeParser(id)) },
  };
}

export function postgresDialect(url: string): Dialect {
  const pool = new pg.Pool({ ...settingsFor(url), max: CONNECTIONS });
  // A lost connection fails its next query, which is where it is dealt with.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const names = new Map<string, string>();
  function nameOf(text: string): string | undefined {
    if (!names.has(text) && names.size < MAX_STATEMENTS) names.set(text, `s${names.size}`);
    return names.get(text);
  }
  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect();
    // A named statement is parsed and planned once for each connection.
    const query = (text: string, values: unknown[]) => client.query({ name: nameOf(text), text, values });
    return { query, release: () => client.release() } as unknown as PostgresPoolClient;
  }
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
