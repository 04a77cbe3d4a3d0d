import type {
  HistoryHarness,
  HistoryHits,
  HistoryQuery,
  NativeSession,
  PageQuery,
  SessionPage,
  Sessions,
  SessionsQuery,
} from '../protocol/history.ts';

export interface HistoryOptions {
  /** Says where each harness keeps its store. */
  env: NodeJS.ProcessEnv;
  /** A private folder for the index. Deleting it loses nothing. */
  cache: string;
  /** The ids of the harness sessions that Gangway itself has made in the person's own stores. They are left out. */
  own(): Promise<Set<string>>;
  /** With it, the stores are watched. Called, at most twice a second, once a change or progress can be seen. */
  changed?(): void;
  warn(problem: string): void;
}

export interface History {
  sessions(query: SessionsQuery): Promise<Sessions>;
  /** Rejects with `not_found` for a session that is not listed. */
  page(query: PageQuery): Promise<SessionPage>;
  search(query: HistoryQuery): Promise<HistoryHits>;
  /** Where a listed session lies: its file, or OpenCode's database. `id` is the harness's own. */
  locate(key: string): Promise<{ session: NativeSession; harness: HistoryHarness; id: string; path: string }>;
  /** Resolves once the index holds all that the stores held when this was called. */
  caughtUp(): Promise<void>;
  close(): Promise<void>;
}

/** Starts catching up at once, in the background. Several processes may have the same cache open. */
export function openHistory(_options: HistoryOptions): History {
  throw new Error('unwritten');
}
