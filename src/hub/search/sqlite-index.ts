import { sql } from 'kysely';
import { alternativesOf, GAP, matchOf } from '../../protocol/search-match.ts';
import type { Db, Row } from '../db/tables.ts';
import { type Indexed, type Lookup, label, labelsFor, type TextIndex, textOf } from './text-index.ts';

export const sqliteIndex: TextIndex = { batchMs: 8, write, lookUp };

async function write(db: Db, removed: number[], added: Indexed[]): Promise<void> {
  if (removed.length > 0) {
    const keys = JSON.stringify(removed);
    await sql`delete from "searchIndex" where rowid in (select value from json_each(${keys}))`.execute(db);
  }
  // One statement, with rising keys: otherwise FTS5 writes a segment for each row.
  const rows = added
    .toSorted((a, b) => a.key - b.key)
    .map(({ key, terms, labels }) => [key, `${textOf(terms)} ${GAP} ${labels.map(label).join(' ')}`]);
  await sql`insert into "searchIndex" (rowid, terms)
    select value ->> 0, value ->> 1 from json_each(${JSON.stringify(rows)})`.execute(db);
}

async function lookUp(db: Db, lookup: Lookup): Promise<Row<'searchEntries'>[]> {
  const { clauses, workspace, places, from, below, limit } = lookup;
  const required = labelsFor(lookup).map((anyOf) => anyOf.map((term) => `"${term}"`));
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
