import {
  type BinaryOperationNode,
  type Dialect,
  OperatorNode,
  PostgresDialect,
  type PostgresPoolClient,
  PostgresQueryCompiler,
  PrimitiveValueListNode,
  ValueListNode,
} from 'kysely';
import pg from 'pg';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { PLAN_EACH_TIME } from './prepared.ts';
import { storable } from './transact.ts';

const CONNECTIONS = 10;
const CONNECT_MS = 10_000;
const SLOW_MS = 15_000;
const MAX_STATEMENTS = 500;
/** A replica that freezes in a transaction must not hold the others up for long. */
const IDLE_IN_TRANSACTION_MS = 15_000;

const OUTDATED_STATEMENT = '0A000';
const TRANSACTION_ABORTED = '25P02';
const TOO_LONG_TO_INDEX = '54000';
/** Each length of a list makes another statement, and they would crowd out the ones that come again. */
const LONG_LIST = / in \(\$\d+, \$\d+, \$/;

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

/** SQLite takes `in ()`, which to PostgreSQL is a syntax error. */
class Compiler extends PostgresQueryCompiler {
  protected override visitBinaryOperation(node: BinaryOperationNode): void {
    const { operator, rightOperand: list } = node;
    const empty = (PrimitiveValueListNode.is(list) || ValueListNode.is(list)) && list.values.length === 0;
    if (empty && OperatorNode.is(operator)) this.append(String(operator.operator === 'not in'));
    else super.visitBinaryOperation(node);
  }
}

/** A query may be slow for good reason. But TCP takes a quarter of an hour to give up on a server that has vanished. */
async function endIfGone(url: string, waiting: pg.PoolClient): Promise<void> {
  const probe = new pg.Client(settingsFor(url)).on('error', () => {});
  try {
    await probe.connect();
    await probe.end();
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) void waiting.end();
  }
}

export function postgresDialect(url: string): Dialect {
  const pool = new pg.Pool({ ...settingsFor(url), max: CONNECTIONS });
  // A lost connection fails its next query, which is where it is dealt with.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  let [names, named] = [new Map<string, string>(), 0];
  /** A named statement is parsed and planned once for each connection. */
  function nameOf(text: string): string | undefined {
    if (!names.has(text) && names.size < MAX_STATEMENTS && !text.includes(PLAN_EACH_TIME) && !LONG_LIST.test(text))
      names.set(text, `s${named++}`);
    return names.get(text);
  }
  async function run(client: pg.PoolClient, text: string, given: unknown[]) {
    const values = given.map((value) => (typeof value === 'string' ? storable(value) : value));
    const known = names;
    const watch = setInterval(() => endIfGone(url, client), SLOW_MS).unref();
    try {
      return await client.query({ name: nameOf(text), text, values });
    } catch (error) {
      if (codeOf(error) === TOO_LONG_TO_INDEX)
        throw new Failure(
          'too_large',
          'A name or an address is over the 2,700 bytes that PostgreSQL can index. Shorten it.',
        );
      if (codeOf(error) !== OUTDATED_STATEMENT) throw error;
      // A newer replica has added a column, so any `select *` may be outdated, on every connection.
      if (names === known) names = new Map();
      return client.query({ text, values }).catch((again) => {
        // It is for `transact` to begin again.
        throw codeOf(again) === TRANSACTION_ABORTED ? error : again;
      });
    } finally {
      clearInterval(watch);
    }
  }
  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect();
    const query = (text: string, values: unknown[]) => run(client, text, values);
    return { query, release: () => client.release() } as unknown as PostgresPoolClient;
  }
  const dialect = new PostgresDialect({ pool: { connect, end: () => pool.end() } });
  return Object.assign(dialect, { createQueryCompiler: () => new Compiler() });
}
