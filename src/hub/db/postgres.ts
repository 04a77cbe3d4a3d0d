import { type Dialect, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { codeOf } from '../../protocol/failure.ts';
import { PLAN_EACH_TIME } from './prepared.ts';
import { storable } from './transact.ts';

const CONNECTIONS = 10;
const CONNECT_MS = 10_000;
const MAX_STATEMENTS = 500;
/** A replica that freezes in a transaction must not hold the others up for long. */
const IDLE_IN_TRANSACTION_MS = 15_000;

const OUTDATED_STATEMENT = '0A000';
const TRANSACTION_ABORTED = '25P02';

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
  let [names, named] = [new Map<string, string>(), 0];
  /** A named statement is parsed and planned once for each connection. */
  function nameOf(text: string): string | undefined {
    if (!names.has(text) && names.size < MAX_STATEMENTS && !text.includes(PLAN_EACH_TIME))
      names.set(text, `s${named++}`);
    return names.get(text);
  }
  async function run(client: pg.PoolClient, text: string, given: unknown[]) {
    const values = given.map((value) => (typeof value === 'string' ? storable(value) : value));
    const known = names;
    try {
      return await client.query({ name: nameOf(text), text, values });
    } catch (error) {
      if (codeOf(error) !== OUTDATED_STATEMENT) throw error;
      // A newer replica has added a column, so any `select *` may be outdated, on every connection.
      if (names === known) names = new Map();
      return client.query({ text, values }).catch((again) => {
        // It is for `transact` to begin again.
        throw codeOf(again) === TRANSACTION_ABORTED ? error : again;
      });
    }
  }
  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect();
    const query = (text: string, values: unknown[]) => run(client, text, values);
    return { query, release: () => client.release() } as unknown as PostgresPoolClient;
  }
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
