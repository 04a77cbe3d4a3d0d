import { setTimeout as delay } from 'node:timers/promises';
import { codeOf, Failure } from '../protocol/failure.ts';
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
import { clausesOf } from '../protocol/search-text.ts';
import { hitsOf } from './hits.ts';
import { indexFile, isDamage, readIndex } from './index/database.ts';
import { type Located, type Queries, queriesOf } from './index/queries.ts';
import { Keeper } from './keeper.ts';
import { readPage } from './page.ts';
import { resumeCommand } from './resume.ts';
import { storesOf, withLog } from './stores/stores.ts';

/** How long a call waits for the index to catch up, before it answers with what there is. */
const PATIENCE_MS = 1_000;
/** How many such waits a session gets to turn up in. */
const LOOKS = 8;
/** How many matches a search reads at most, to fill its page with those that may be shown. */
const MOST_MATCHES = 2_000;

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
  /** `title` is looked for in what `mask` leaves of each title and folder. */
  sessions(query: SessionsQuery, mask?: (text: string) => string): Promise<Sessions>;
  /** Rejects with `not_found` for a session that is not listed. */
  page(query: PageQuery): Promise<SessionPage>;
  /** `mask` gets each match's whole text, before a snippet is cut from it. */
  search(query: HistoryQuery, mask?: (text: string) => string): Promise<HistoryHits>;
  /** Where a listed session lies: its file, or OpenCode's database. `id` is the harness's own. */
  locate(key: string): Promise<{ session: NativeSession; harness: HistoryHarness; id: string; path: string }>;
  /** Resolves once the index holds all that the stores held when this was called. */
  caughtUp(): Promise<void>;
  close(): Promise<void>;
}

/** Starts catching up at once, in the background. Several processes may have the same cache open. */
export function openHistory(options: HistoryOptions): History {
  const stores = storesOf(options.env);
  const file = indexFile(options.cache, stores);
  const keeper = new Keeper(options, file, stores);
  /** Never rejects: the keeper tells of a failure among its problems. */
  const catchUp = () => keeper.catchUp().catch(() => {});
  const briefly = (work: Promise<void>) =>
    Promise.race([work.then(() => true), delay(PATIENCE_MS, false, { ref: false })]);
  const first = catchUp();
  let settled: Promise<unknown> | undefined;

  /** Undefined while there is no index. One that has been deleted or damaged is made again. */
  async function ask<T>(question: (queries: Queries) => T | Promise<T>): Promise<T | undefined> {
    const own = await options.own();
    for (const last of [false, true]) {
      let damaged = false;
      try {
        const read = await readIndex(file, async (index) => ({ answer: await question(queriesOf(index, own)) }));
        if (read) return read.answer;
      } catch (error) {
        if (!isDamage(error)) throw error;
        damaged = true;
      }
      if (last || (keeper.indexing && !damaged)) break;
      await briefly(keeper.rebuild(damaged).catch(() => {}));
    }
    return undefined;
  }

  function fresh(): Promise<unknown> {
    if (keeper.stale) settled = briefly(catchUp());
    settled ??= briefly(first);
    return settled;
  }

  async function locate(key: string): Promise<Located> {
    const find = () => ask((queries) => queries.find(key));
    let found = await find();
    if (found) return found;
    const work = catchUp();
    for (let looks = 0, done = false; !found && !done && looks < LOOKS; looks++) {
      done = await briefly(work);
      found = await find();
    }
    if (!found) throw missing(key);
    return found;
  }

  return {
    locate,
    caughtUp: () => keeper.catchUp(),
    close: () => keeper.close(),

    async sessions(query, mask = (text) => text) {
      await fresh();
      const { indexing } = keeper;
      const page = (await ask((queries) => queries.list(query, mask))) ?? { sessions: [], next: null };
      return { ...page, indexing: keeper.indexing ?? indexing, problems: keeper.problems };
    },

    async page(query) {
      const { session, ...place } = await locate(query.session);
      const family = (await ask((queries) => queries.family(session.key))) ?? [session];
      // A sub-agent goes on through the session that started it.
      const top = family.find(({ parent }) => !parent) ?? session;
      const [, id = ''] = top.key.split(':');
      const resume =
        top.harness === 'claude-code' && /\.|^agent-/.test(id) ? null : resumeCommand(top.harness, id, top.folder);
      try {
        return { session, family, resume, ...withLog(place, (log) => readPage(log, query)) };
      } catch (error) {
        throw codeOf(error) === 'ENOENT' ? missing(session.key) : error;
      }
    },

    async search({ q, since, until, limit }, mask = (text) => text) {
      await fresh();
      const { indexing } = keeper;
      const clauses = clausesOf(q);
      // A match that is left out must neither take a place on the page nor set `more`: either would tell of it.
      for (let wanted = limit + 1; ; wanted = Math.min(8 * wanted, MOST_MATCHES)) {
        const matches = (await ask((queries) => queries.matches(clauses, { since, until, limit: wanted }))) ?? [];
        const hits = hitsOf(matches, clauses, mask);
        const cut = matches.length === wanted;
        if (cut && hits.length <= limit && wanted < MOST_MATCHES) continue;
        const more = hits.length > limit || (cut && hits.length > 0);
        return { hits: hits.slice(0, limit), more, indexing: keeper.indexing ?? indexing };
      }
    },
  };
}

const missing = (key: string) =>
  new Failure('not_found', `There is no session ${key} on this device. List its sessions to see which there are.`);
