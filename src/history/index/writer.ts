import { termWriter } from '../../protocol/search-match.ts';
import { wordsOf } from '../stores/items.ts';
import { type Entry, type Facts, keyOf, type Log } from '../stores/log.ts';
import type { Found } from '../stores/scan.ts';
import { type Index, KEYS_PER_MS } from './database.ts';
import { type describe, titleOrNull } from './describe.ts';

/** How much of one session is read in one step. */
const STEP_BYTES = 8 * 1024 * 1024;

/** How far the index has got with a session. */
export interface Known {
  number: number;
  key: string;
  path: string;
  listed: string | null;
  indexed: string | null;
  position: number;
  seal: string | null;
  clock: number;
}

const KNOWN = 'number, key, path, listed, indexed, position, seal, clock';

/** Reads a session's next words. It writes nothing, since a store may have it run again. */
export function readStep(log: Log, known: Known) {
  const rewritten = known.position > 0 && (known.position > log.end() || log.seal(known.position) !== known.seal);
  const clock = log.clock();
  let position = rewritten ? 0 : known.position;
  const revised = [...log.revised(position, known.clock)];
  const entries: Entry[] = [...revised];
  const titles: Facts = {};
  let [bytes, finished] = [0, true];
  for (const entry of log.forth(position, true)) {
    if (entry.items.length > 0) entries.push(entry);
    titles.name = entry.facts?.name || titles.name;
    titles.summary = entry.facts?.summary || titles.summary;
    position = entry.end;
    bytes += entry.bytes;
    finished = bytes < STEP_BYTES;
    if (!finished) break;
  }
  return { rewritten, revised, entries, titles, position, seal: log.seal(position), clock, finished };
}

/** Changes the index, within a transaction that `commit` ends. */
export function openWriter(index: Index) {
  const statements = new Map<string, ReturnType<Index['prepare']>>();
  function sql(text: string) {
    const statement = statements.get(text) ?? index.prepare(text);
    statements.set(text, statement);
    return statement;
  }
  const termsOf = termWriter();
  const pending = new Map<number, string>();
  /** Spares items that share a time from trying each other's keys. */
  const lastKeys = new Map<number, number>();

  function forgetWords(session: number, from = 0, below = Number.MAX_SAFE_INTEGER): void {
    const removed = sql('delete from entries where session = ? and position >= ? and position < ? returning key');
    const keys: number[] = removed.all(session, from, below).map(({ key }) => key);
    for (const key of keys.sort((a, b) => a - b)) {
      if (!pending.delete(key)) sql('delete from words where rowid = cast(? as integer)').run(key);
    }
  }

  function addWords(session: number, position: number, item: string, at: number, text: string): void {
    let key = (lastKeys.get(at) ?? at * KEYS_PER_MS - 1) + 1;
    while (!sql('insert or ignore into entries values (?, ?, ?, ?)').run(key, session, position, item).changes) key++;
    lastKeys.set(at, key);
    pending.set(key, termsOf(text));
  }

  index.exec('begin immediate');
  return {
    known(paths: string[] | null, keys: string[]): Known[] {
      if (!paths) return sql(`select ${KNOWN} from sessions`).all();
      return sql(`select ${KNOWN} from sessions where path in (select value from json_each(?))
        or key in (select value from json_each(?))`).all(JSON.stringify(paths), JSON.stringify(keys));
    },

    remove({ number }: Known): void {
      forgetWords(number);
      sql('delete from sessions where number = ?').run(number);
    },

    list({ harness, id, path, stamp }: Found, about: ReturnType<typeof describe>): Known {
      const { name, summary, opening, folder, parent, startedAt, updatedAt } = about;
      const [known] = sql(`insert into sessions
        (key, harness, id, path, listed, name, summary, opening, folder, parent, startedAt, updatedAt)
        values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict (key) do update set
        path = excluded.path, listed = excluded.listed, name = coalesce(excluded.name, name),
        summary = coalesce(excluded.summary, summary), opening = excluded.opening, folder = excluded.folder,
        parent = excluded.parent, startedAt = excluded.startedAt, updatedAt = excluded.updatedAt
        returning ${KNOWN}`).all(
        ...[keyOf(harness, id), harness, id, path, stamp, name, summary, opening, folder, parent, startedAt, updatedAt],
      );
      return known;
    },

    /** Also moves `known` on. */
    add(known: Known, found: Found, step: ReturnType<typeof readStep>): void {
      const { number } = known;
      const { position, seal, clock, titles } = step;
      for (const { start, end } of step.revised) forgetWords(number, start, end);
      for (const { start, items } of step.entries) {
        for (const item of items) {
          const text = wordsOf(item);
          if (text) addWords(number, start, item.id, item.at ?? Math.floor(found.changedAt), text);
        }
      }
      const indexed = step.finished ? found.stamp : null;
      sql(`update sessions set position = ?, seal = ?, clock = ?, indexed = ?, name = coalesce(?, name),
        summary = coalesce(?, summary) where number = ?`).run(
        ...[position, seal, clock, indexed, titleOrNull(titles.name), titleOrNull(titles.summary), number],
      );
      Object.assign(known, { position, seal, clock, indexed });
    },

    commit(): void {
      // With rising keys: otherwise FTS5 writes a segment for each row.
      for (const [key, terms] of [...pending].sort(([a], [b]) => a - b)) {
        sql('insert into words (rowid, terms) values (cast(? as integer), ?)').run(key, terms);
      }
      pending.clear();
      lastKeys.clear();
      index.exec('commit; begin immediate');
    },
    close: () => index.exec('commit'),
  };
}
