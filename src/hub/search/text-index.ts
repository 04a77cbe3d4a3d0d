import { encodeTerm, GAP } from '../../protocol/search-match.ts';
import type { Clause } from '../../protocol/search-text.ts';
import type { Db, Row } from '../db/tables.ts';

/** A character for private use, which no term of a text has. */
const LABEL = '\ue000';
/** Each label in a query costs a look into the index. */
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

/** The part of search that each database does in its own way. */
export interface TextIndex {
  /** How long one transaction may index for. SQLite's holds the database, so a turn may have to wait for it. */
  batchMs: number;
  write(db: Db, removed: number[], added: Indexed[]): Promise<void>;
  /** The entries that match, newest first, but for those that have changed since they were indexed. */
  lookUp(db: Db, lookup: Lookup): Promise<Row<'searchEntries'>[]>;
}

export const label = (name: string) => LABEL + encodeTerm(name);
export const placeLabel = (id: string) => `in${id}`;

/** A match has a term of each list. They narrow a search, but the caller must still check `places`. */
export function labelsFor({ labels, places, workspace }: Lookup): string[][] {
  const within = places.length <= MAX_LABELS ? places.map(placeLabel) : [workspace];
  return [...labels.map((name) => [label(name)]), within.map(label)];
}

/** Terms between spaces, with no ASCII in them but letters and digits. */
export function textOf(terms: string[][]): string {
  return [...new Set(terms.map((run) => run.map(encodeTerm).join(' ')))].join(` ${GAP} `);
}
