import { sql } from 'kysely';
import { alternativesOf, encodeTerm, GAP, matchOf } from '../../protocol/search-match.ts';
import type { Clause } from '../../protocol/search-text.ts';
import type { Db, Row } from '../db/tables.ts';

/** A character for private use, which no term of a text has. */
const LABEL = '\ue000';
/** Each label in a query costs a look into every segment of the index. */
const MAX_LABELS = 48;

/** `labels` are what it can be filtered by. */
export interface Indexed {
  key: number;
  terms: string[][];
  labels: string[];
}

export interface Lookup {
  clauses: Clause[];
  /** An entry has all of these, and one of `places`: its room, or the workspace if it lies in no room. */
  labels: string[];
  workspace: string;
  places: string[];
  /** Keys: from the first, and below the second. */
  from: number;
  below: number;
  limit: number;
}

const label = (name: string) => LABEL + encodeTerm(name);
export const placeLabel = (id: string) => `in${id}`;

export async function writeIndex(db: Db, removed: number[], added: Indexed[]): Promise<void> {
  if (removed.length > 0) {
    const keys = JSON.stringify(removed);
    await sql`delete from "searchIndex" where rowid in (select value from json_each(${keys}))`.execute(db);
  }
  // One statement, with rising keys: otherwise FTS5 writes a segment for each row.
  const rows = added
    .toSorted((a, b) => a.key - b.key)
    .map(({ key, terms, labels }) => {
      const runs = new Set(terms.map((run) => run.map(encodeTerm).join(' ')));
      return [key, [...runs, labels.map(label).join(' ')].join(` ${GAP} `)];
    });
  await sql`insert into "searchIndex" (rowid, terms)
    select value ->> 0, value ->> 1 from json_each(${JSON.stringify(rows)})`.execute(db);
}

/** The entries that match, newest first. */
export async function lookUp(db: Db, lookup: Lookup): Promise<Row<'searchEntries'>[]> {
  const { clauses, labels, workspace, places, from, below, limit } = lookup;
  const required = labels.map((name) => [`"${label(name)}"`]);
  const within = places.length <= MAX_LABELS ? places.map(placeLabel) : [workspace];
  required.push(within.map((name) => `"${label(name)}"`));
  for (const clause of clauses) required.unshift(await alternativesOf(clause, (term) => termFrom(db, term)));
  const match = matchOf(required);
  if (!match) return [];
  // FTS5 seeks to a bound only if that is an integer, and a bound number may be a real.
  const { rows } = await sql<Row<'searchEntries'>>`
    select e.* from "searchIndex" i cross join "searchEntries" e on e.key = i.rowid
    where "searchIndex" match ${match} and i.rowid >= cast(${from} as integer) and i.rowid < cast(${below} as integer)
    and e.stale = 0 and coalesce(e.room, ${workspace}) in (select value from json_each(${JSON.stringify(places)}))
    order by i.rowid desc limit ${limit}`.execute(db);
  return rows;
}

async function termFrom(db: Db, from: string): Promise<string | undefined> {
  const { rows } = await sql<{ term: string }>`select term from "searchTerms" where term >= ${from} limit 1`.execute(
    db,
  );
  return rows[0]?.term;
}
