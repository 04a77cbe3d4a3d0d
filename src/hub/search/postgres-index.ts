import { sql } from 'kysely';
import { encodeTerm } from '../../protocol/search-match.ts';
import type { Clause } from '../../protocol/search-text.ts';
import { PLAN_EACH_TIME } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import { type Indexed, type Lookup, label, labelsFor, type TextIndex, textOf } from './text-index.ts';

/** A tsvector holds less than 1 MiB of terms. */
const VECTOR_BYTES = 1_000_000;
/** Stands in for the terms of an entry that has more, which is then read at every search of its place. */
const UNLISTED = label('unlisted');

/**
 * A tsvector knows positions only up to 16,383, and 256 of them for a term. So `words` has none: it finds the entries
 * that have a phrase's terms, and the phrase itself is then looked for in `terms`.
 */
export const postgresIndex: TextIndex = { batchMs: 50, write, lookUp };

async function write(db: Db, removed: number[], added: Indexed[]): Promise<void> {
  if (removed.length > 0) await sql`delete from "searchIndex" where key = any(${removed})`.execute(db);
  const rows = added.map(({ key, terms, labels }) => {
    const text = textOf(terms);
    const words = [...new Set(text.split(' '))].filter(Boolean).join(' ');
    const listed = Buffer.byteLength(words) <= VECTOR_BYTES;
    return { key, listed, terms: ` ${text} `, words: [listed ? words : UNLISTED, ...labels.map(label)] };
  });
  await sql`insert into "searchIndex" (key, listed, terms, words)
    select key, listed, terms, array_to_tsvector(string_to_array(words, ' ')) from unnest(
      ${rows.map(({ key }) => key)}::bigint[], ${rows.map(({ listed }) => listed)}::boolean[],
      ${rows.map(({ terms }) => terms)}::text[], ${rows.map(({ words }) => words.filter(Boolean).join(' '))}::text[]
    ) as added (key, listed, terms, words)`.execute(db);
}

async function lookUp(db: Db, lookup: Lookup): Promise<Row<'searchEntries'>[]> {
  const { clauses, workspace, places, from, below, limit } = lookup;
  if (places.length === 0 || from >= below) return [];
  const words = anyOf([allOf(clauses.map(wordsOf)), quoted(UNLISTED)]);
  const query = allOf([words, ...labelsFor(lookup).map((terms) => anyOf(terms.map(quoted)))]);
  const { rows } = await sql<Row<'searchEntries'>>`${sql.raw(PLAN_EACH_TIME)}
    select e.* from "searchIndex" i join "searchEntries" e on e.key = i.key
    where i.words @@ ${query}::tsquery and i.key >= ${from} and i.key < ${below}
    and ${sql.join(clauses.map(isMet), sql` and `)} and coalesce(e.room, ${workspace}) = any(${places})
    and not exists (select 1 from "searchQueue" q where q.id = e.id)
    order by i.key desc limit ${limit}`.execute(db);
  return rows;
}

const quoted = (term: string) => `'${term}'`;
const allOf = (queries: string[]) => `(${queries.join(' & ')})`;
const anyOf = (queries: string[]) => `(${queries.join(' | ')})`;

function wordsOf({ phrases, prefix }: Clause): string {
  const termsOf = (phrase: string[]) =>
    phrase.map((term, at) => quoted(encodeTerm(term)) + (prefix && at === phrase.length - 1 ? ':*' : ''));
  return anyOf(phrases.map((phrase) => allOf(termsOf(phrase))));
}

function isMet({ phrases, prefix }: Clause) {
  const ways = phrases.map((phrase) => sql`strpos(i.terms, ${` ${textOf([phrase])}${prefix ? '' : ' '}`}) > 0`);
  if (phrases.every((phrase) => phrase.length === 1)) ways.unshift(sql`i.listed`);
  return sql`(${sql.join(ways, sql` or `)})`;
}
