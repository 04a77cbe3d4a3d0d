import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import type { Row, Tables } from '../../src/hub/db/tables.ts';
import { language, YEAR_MS } from '../search-seed.ts';

type Value = string | number | null;

export type Filler = ReturnType<typeof openFiller>;

/** Writes to a hub's tables in one transaction. A column that is not given is copied from a row that the hub wrote. */
export function openFiller(file: string) {
  const db = new DatabaseSync(file);
  db.exec('pragma busy_timeout = 5000; pragma synchronous = off; pragma foreign_keys = off');
  db.exec('pragma cache_size = -500000; begin immediate');
  const inserts = new Map<string, StatementSyncInstance>();
  const text = language(11);
  const texts = Array.from({ length: 5_000 }, text.message);
  const now = Date.now();
  let made = 0;

  function prepare(table: string, given: string[]) {
    const columns = db.prepare('select name from pragma_table_info(?)').all(table) as { name: string }[];
    const all = [...given, ...columns.map(({ name }) => name).filter((name) => !given.includes(name))];
    const values = all.map((name) => (given.includes(name) ? '?' : `"${name}"`));
    const from = all.length > given.length ? `from "${table}" where rowid = (select min(rowid) from "${table}")` : '';
    return db.prepare(`insert or ignore into "${table}" ("${all.join('", "')}") select ${values.join(', ')} ${from}`);
  }

  return {
    ...text,
    message: () => text.any(texts),
    title: () => text.any(texts).slice(0, 60),
    /** Makes `count` things in the order of their times, which are spread over the past year. */
    overAYear<T>(count: number, prefix: string, make: (id: string, at: number, index: number) => T): T[] {
      return Array.from({ length: count }, (_, index) => {
        const at = Math.floor(now - 60_000 - YEAR_MS * (1 - (index + 1) / count));
        return make(this.id(prefix, at), at, index);
      });
    },
    id: (prefix: string, at: number) =>
      `${prefix}_${(at * 1_000).toString(36).padStart(11, '0')}${(made++).toString(16).padStart(10, '0')}`,
    add<T extends keyof Tables>(table: T, row: Partial<Row<T>>): void {
      const key = `${table} ${Object.keys(row)}`;
      const insert = inserts.get(key) ?? prepare(table, Object.keys(row));
      inserts.set(key, insert);
      insert.run(...(Object.values(row) as Value[]));
    },
    run: (sql: string, ...values: Value[]) => void db.prepare(sql).run(...values),
    close() {
      db.exec('commit; pragma wal_checkpoint(truncate)');
      db.close();
    },
  };
}
