import type { HistoryHarness, HistoryItem } from '../../protocol/history.ts';

/** Where a session lies. `id` is the harness's own. */
export interface Place {
  harness: HistoryHarness;
  id: string;
  path: string;
}

/** What a record says of its session. */
export interface Facts {
  /** The title that a person gave it. */
  name?: string;
  /** The title that the harness gave it. */
  summary?: string;
  folder?: string;
  /** The harness's id of the session that started it. */
  parent?: string;
}

export interface Content {
  items: HistoryItem[];
  facts?: Facts;
}

/** One record of a session, between two positions: bytes in a file, or rows in a table. */
export interface Entry extends Content {
  start: number;
  end: number;
  /** How much had to be read for it. */
  bytes: number;
}

/** A session in its store, open for reading. */
export interface Log {
  /** What the store says of it outside its records. */
  facts(): Facts;
  /** The position after the last finished record. */
  end(): number;
  /** With `wordsOnly`, tools' results may be left out. */
  forth(from: number, wordsOnly?: boolean): Iterable<Entry>;
  back(before: number): Iterable<Entry>;
  /** Stays the same while the session only grows past `position`. */
  seal(position: number): string;
  /** The store's time of the latest change to a record, for `revised`. */
  clock(): number;
  /** The records before a position that have changed in place since a `clock`. */
  revised(before: number, since: number): Iterable<Entry>;
}

export const keyOf = (harness: HistoryHarness, id: string) => `${harness}:${id}`;

/** Not one that a command would take for an option. */
export const isSessionId = (id: string) => /^\w[\w.-]{0,199}$/.test(id);
