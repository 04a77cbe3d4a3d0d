import { pathToFileURL } from 'node:url';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';

export interface Attached {
  /** Has the file as its schema `file`, which only `create` and `pragma` need to name. */
  database: DatabaseSyncInstance;
  /** Undoes an open transaction. */
  close(): void;
}

/**
 * Opens a database so that it can really be closed. The binding's own `close` keeps the file open and locked until
 * every statement has been collected, while a file that is detached is let go at once. `flags` are SQLite's URI's.
 */
export function attach(path: string, flags: string, busyMs: number): Attached {
  const database = new DatabaseSync(':memory:', { timeout: busyMs });
  try {
    database.exec(`attach '${pathToFileURL(path).href.replaceAll("'", '%27')}?${flags}' as file`);
  } catch (error) {
    database.close();
    throw error;
  }
  return {
    database,
    close() {
      try {
        if (database.isTransaction) database.exec('rollback');
        database.exec('detach file');
      } finally {
        database.close();
      }
    },
  };
}
