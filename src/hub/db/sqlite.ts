import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { type Dialect, SqliteDialect, type SqliteStatement } from 'kysely';

const MAX_STATEMENTS = 500;

type Value = string | number | null | Uint8Array;

export function sqliteDialect(path: string): Dialect {
  const database = new DatabaseSync(path);
  // FULL, because a device lets go of a reply once the hub has acknowledged it.
  database.exec('pragma busy_timeout = 5000; pragma synchronous = full; pragma secure_delete = on');
  // Or each savepoint would write to a temporary file.
  database.exec('pragma temp_store = memory; pragma cache_size = -16000');
  const statements = new Map<string, SqliteStatement>();
  return new SqliteDialect({
    database: {
      close: () => database.close(),
      // Or a full disk, which undoes the transaction, would be reported as a failed rollback.
      get inTransaction() {
        return database.isTransaction;
      },
      prepare(sql) {
        let statement = statements.get(sql);
        if (!statement) {
          if (statements.size >= MAX_STATEMENTS) statements.clear();
          statement = adapt(database.prepare(sql));
          statements.set(sql, statement);
        }
        return statement;
      },
    },
  });
}

function adapt(statement: StatementSyncInstance): SqliteStatement {
  return {
    reader: statement.columns().length > 0,
    all: (values) => statement.all(...(values as Value[])),
    run: (values) => statement.run(...(values as Value[])),
    iterate: (values) => statement.iterate(...(values as Value[])),
  };
}
