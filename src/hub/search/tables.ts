export type Source = 'messages' | 'files' | 'decisions';

export interface SearchTables {
  /** What has changed since it was indexed. Triggers fill it. */
  searchQueue: { seq: number; source: Source; id: string };
  /** What the index holds. `key` sorts by time, and on SQLite `stale` is 1 from a change until it is indexed again. */
  searchEntries: { key: number; source: Source; id: string; room: string | null; stale: number };
}
