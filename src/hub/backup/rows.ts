import { CompiledQuery, type Kysely, sql } from 'kysely';
import { isPostgres } from '../db/locks.ts';
import type { Db } from '../db/tables.ts';
import { storable } from '../db/transact.ts';
import type { Batch, Value } from './format.ts';
import type { Schema } from './schema.ts';

const BATCH_ROWS = 200;
const BATCH_BYTES = 2 ** 20;

type Fields = Record<string, Value>;

/** Every row of the schema's tables. Call it in a transaction. */
export async function* readRows(db: Db, schema: Schema): AsyncGenerator<Batch> {
  for (const [table, types] of schema) {
    // No replica holds a link of the hub that is restored.
    const columns = [...types.keys()].filter((name) => `${table}.${name}` !== 'devices.replica');
    let [rows, bytes] = [[] as Value[][], 0];
    for await (const fields of scan(db, table, columns, [...types.values()].includes('bytea'))) {
      const row = columns.map((name) => fields[name] ?? null);
      for (const value of row) bytes += typeof value === 'number' ? 8 : (value?.length ?? 0);
      if (rows.push(row) < BATCH_ROWS && bytes < BATCH_BYTES) continue;
      yield { table, columns, rows };
      [rows, bytes] = [[], 0];
    }
    if (rows.length > 0) yield { table, columns, rows };
  }
}

async function* scan(db: Db, table: string, columns: string[], hasBlobs: boolean): AsyncGenerator<Fields> {
  const query = (db as unknown as Kysely<Record<string, Fields>>).selectFrom(table).select(columns);
  if (!isPostgres(db)) return yield* query.stream();
  const cursor = sql.id(`of_${table}`);
  await sql`declare ${cursor} no scroll cursor for ${sql.raw(query.compile().sql)}`.execute(db);
  for (;;) {
    const { rows } = await sql<Fields>`fetch ${sql.lit(hasBlobs ? 1 : BATCH_ROWS)} from ${cursor}`.execute(db);
    if (rows.length === 0) return;
    yield* rows;
  }
}

export async function writeRows(db: Db, schema: Schema, { table, columns, rows }: Batch): Promise<void> {
  const types = columns.map((name) => schema.get(table)?.get(name));
  if (types.includes(undefined)) throw new Error(`the backup's table ${table} is not that of its schema`);
  const postgres = isPostgres(db);
  const values: Value[] = [];
  const tuples = rows.map((row) => {
    const marks = row.map((value, at) => {
      const count = values.push(postgres ? strict(value, types[at]) : value);
      return postgres ? `$${count}` : '?';
    });
    return `(${marks.join()})`;
  });
  const names = columns.map((name) => `"${name}"`).join();
  await db.executeQuery(CompiledQuery.raw(`insert into "${table}" (${names}) values ${tuples.join()}`, values));
}

/** SQLite keeps what PostgreSQL refuses: a NUL in text, and a fraction in a column of integers. */
function strict(value: Value, type = ''): Value {
  if (typeof value === 'string') return storable(value);
  return typeof value === 'number' && type.includes('int') ? Math.round(value) : value;
}
