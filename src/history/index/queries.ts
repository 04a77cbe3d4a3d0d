import { Failure } from '../../protocol/failure.ts';
import type { HistoryQuery, NativeSession, Sessions, SessionsQuery } from '../../protocol/history.ts';
import { HistoryHarness } from '../../protocol/history.ts';
import { alternativesOf, matchOf } from '../../protocol/search-match.ts';
import type { Clause } from '../../protocol/search-text.ts';
import { keyOf, type Place } from '../stores/log.ts';
import { type Index, KEYS_PER_MS } from './database.ts';

const MAX_FAMILY = 200;

/** Gangway's own sessions, whose keys are the first parameter, and all below them. */
const HIDDEN = `with recursive hidden (key) as (
  select value from json_each(?) union select s.key from hidden h join sessions s on s.parent = h.key)`;
const SHOWN = 's.updatedAt is not null and s.key not in hidden';
const TITLE = `coalesce(s.name, s.summary, s.opening, 'Untitled')`;
/** A sub-agent whose parent has gone stands on its own. */
const PARENT = '(select p.key from sessions p where p.key = s.parent and p.updatedAt is not null)';
const COLUMNS = `s.key, s.harness, s.id, s.path, ${TITLE} as title, s.folder, s.startedAt, s.updatedAt,
  ${PARENT} as parent, (select count(*) from sessions c where c.parent = s.key and c.updatedAt is not null) as children`;

type Row = NativeSession & Place;
export type Located = Place & { session: NativeSession };
export type Match = Located & { position: number; item: string; at: number };

function locatedOf({ key, harness, id, path, title, folder, startedAt, updatedAt, parent, children }: Row): Located {
  return { harness, id, path, session: { key, harness, title, folder, startedAt, updatedAt, parent, children } };
}

export type Queries = ReturnType<typeof queriesOf>;

export function queriesOf(index: Index, own: Set<string>) {
  const ownKeys = JSON.stringify([...own].flatMap((id) => HistoryHarness.options.map((harness) => keyOf(harness, id))));
  const rows = <T = Row>(sql: string, ...values: (string | number | null)[]): T[] =>
    index.prepare(HIDDEN + sql).all(ownKeys, ...values);

  return {
    list(
      { harness, title, before, limit }: SessionsQuery,
      mask: (text: string) => string,
    ): Pick<Sessions, 'sessions' | 'next'> {
      const [, time, key = ''] = /^(\d{1,15})\.(.*)$/.exec(before ?? `${'9'.repeat(15)}.`) ?? [];
      if (!time)
        throw new Failure('invalid_request', '`before` is not the `next` of a page. Start from the first page.');
      const part = title?.toLowerCase() ?? '';
      // SQLite's own functions fold ASCII alone.
      index.function('wanted', (text: unknown) => Number(!part || mask(String(text)).toLowerCase().includes(part)));
      const found = rows(
        `select ${COLUMNS} from sessions s where ${SHOWN} and (s.updatedAt, s.key) < (?, ?) and ${PARENT} is null
        and s.harness = coalesce(?, s.harness) and (wanted(${TITLE}) or wanted(coalesce(s.folder, '')))
        order by s.updatedAt desc, s.key desc limit ?`,
        ...[Number(time), key, harness ?? null, limit + 1],
      );
      const sessions = found.slice(0, limit).map((row) => locatedOf(row).session);
      const last = found.length > limit && sessions.at(-1);
      return { sessions, next: last ? `${last.updatedAt}.${last.key}`.slice(0, 200) : null };
    },

    find(key: string): Located | undefined {
      return rows(`select ${COLUMNS} from sessions s where s.key = ? and ${SHOWN}`, key).map(locatedOf)[0];
    },

    family(key: string): NativeSession[] {
      return rows(
        `, above (key) as (select ? union select s.parent from above a join sessions s on s.key = a.key),
        below (key) as (select key from above where key in (select key from sessions)
          union select s.key from below b join sessions s on s.parent = b.key)
        select * from (select ${COLUMNS} from below b cross join sessions s on s.key = b.key where ${SHOWN}
          order by s.key in (select key from above where key is not null) desc, s.startedAt desc limit ${MAX_FAMILY})
        order by startedAt, parent is not null, key`,
        key,
      ).map((row) => locatedOf(row).session);
    },

    /** Newest first. */
    async matches(clauses: Clause[], { since = 0, until, limit }: Omit<HistoryQuery, 'q'>): Promise<Match[]> {
      const termFrom = async (from: string) =>
        index.prepare('select term from terms where term >= ? limit 1').get(from)?.term;
      const match = matchOf(await Promise.all(clauses.map((clause) => alternativesOf(clause, termFrom))));
      if (!match) return [];
      // FTS5 seeks to a bound only if that is an integer, and a bound number may be a real.
      return rows<Row & Match>(
        `select ${COLUMNS}, e.position, e.item, e.key / ${KEYS_PER_MS} as at
        from words w cross join entries e on e.key = w.rowid cross join sessions s on s.number = e.session
        where words match ? and w.rowid >= cast(? as integer) and w.rowid < cast(? as integer) and ${SHOWN}
        order by w.rowid desc limit ?`,
        ...[match, since * KEYS_PER_MS, until === undefined ? Number.MAX_SAFE_INTEGER : until * KEYS_PER_MS, limit],
      ).map((row) => ({ ...locatedOf(row), position: row.position, item: row.item, at: row.at }));
    },
  };
}
