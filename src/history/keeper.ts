import { Failure, messageOf } from '../protocol/failure.ts';
import type { Indexing } from '../protocol/history.ts';
import type { HistoryOptions } from './history.ts';
import type { Outcome } from './index/pass.ts';
import { type Indexer, startIndexer } from './indexer.ts';
import { releaseMemory } from './release-memory.ts';
import type { Stores } from './stores/stores.ts';
import { watchFolders } from './watch.ts';

const GATHER_MS = 250;
const TELL_MS = 500;
/** The indexer stays this long after a small change, since a session at work soon makes another. */
const LINGER_MS = 30_000;
/** How long a look at everything holds: with watches, which can miss a change, and without. */
const [WATCHED_MS, UNWATCHED_MS] = [60_000, 2_000];
const MAX_PROBLEMS = 20;
const MAX_PATHS = 1_000;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

/** Keeps the index up to date: decides when the indexer runs, and on what. */
export class Keeper {
  indexing: Indexing = { doneBytes: 0, totalBytes: 0 };
  readonly #options: HistoryOptions;
  readonly #place: { file: string; stores: Stores };
  readonly #watches: ReturnType<typeof watchFolders> | undefined;
  readonly #paths = new Set<string>();
  #everything = false;
  #anew = false;
  #waiting: { resolve(): void; reject(error: unknown): void }[] = [];
  #problems: Record<string, string> = {};
  #freshUntil = 0;
  #indexer: Indexer | undefined;
  #working: Promise<void> | undefined;
  #closed = false;
  #gathering: NodeJS.Timeout | undefined;
  #telling: NodeJS.Timeout | undefined;
  #lingering: NodeJS.Timeout | undefined;
  #toldAt = -TELL_MS;

  constructor(options: HistoryOptions, file: string, stores: Stores) {
    this.#options = options;
    this.#place = { file, stores };
    this.#watches = options.changed && watchFolders((path) => this.#noticed(path), options.warn);
  }

  get problems(): string[] {
    const all = Object.values(this.#problems);
    const rest = all.length - MAX_PROBLEMS;
    return rest > 0 ? [...all.slice(0, MAX_PROBLEMS), `${rest} more could not be read.`] : all;
  }

  get stale(): boolean {
    return !this.#working && performance.now() > this.#freshUntil;
  }

  /** For an index that has gone, or is damaged. */
  rebuild(damaged: boolean): Promise<void> {
    this.#anew ||= damaged;
    this.indexing ??= { doneBytes: 0, totalBytes: 0 };
    return this.catchUp();
  }

  catchUp(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#everything = true;
      this.#start();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const timer of [this.#gathering, this.#telling, this.#lingering]) clearTimeout(timer);
    this.#watches?.set([]);
    await Promise.all([this.#dismiss(), this.#working]);
  }

  #noticed(path: string | null): void {
    if (path && this.#paths.size < MAX_PATHS) this.#paths.add(path);
    else this.#everything = true;
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      this.#start();
    }, GATHER_MS).unref();
  }

  #start(): void {
    this.#working ??= this.#work().finally(() => {
      this.#working = undefined;
      if (this.#everything || (this.#paths.size > 0 && !this.#gathering)) this.#start();
    });
  }

  async #work(): Promise<void> {
    const [waiting, paths] = [this.#waiting.splice(0), [...this.#paths]];
    let [everything, anew] = [this.#everything, this.#anew];
    [this.#everything, this.#anew] = [false, false];
    this.#paths.clear();
    try {
      for (let more = true; more; [everything, anew] = [true, false]) {
        more = await this.#pass(everything ? null : paths, anew);
      }
      if (this.indexing) {
        // After a backlog its memory is worth having back at once.
        if (!this.#everything) await this.#dismiss();
        // Those who watch the progress keep this process busy too. A command ends soon anyway.
        if (this.#watches && this.indexing?.totalBytes) await releaseMemory();
        this.#show(null);
      }
      for (const { resolve } of waiting) resolve();
    } catch (error) {
      await this.#dismiss();
      this.#freshUntil = performance.now() + UNWATCHED_MS;
      if (!this.#closed && this.#problems[this.#place.file] !== messageOf(error)) {
        this.#problems = { [this.#place.file]: messageOf(error) };
        this.#options.warn(messageOf(error));
        this.#tell();
      }
      this.indexing = null;
      const reason = this.#closed ? new Failure('unavailable', 'The history was closed. Try again.') : error;
      for (const { reject } of waiting) reject(reason);
    }
  }

  /** True if another pass must follow. */
  async #pass(paths: string[] | null, anew: boolean): Promise<boolean> {
    const own = await this.#options.own();
    const changed = paths?.filter((path) => !path.match(UUID)?.some((id) => own.has(id))) ?? null;
    if (changed?.length === 0) return false;
    clearTimeout(this.#lingering);
    if (!this.#closed)
      this.#indexer ??= await startIndexer(this.#options.env, (now) => this.#show(now ?? this.indexing));
    if (this.#closed || !this.#indexer) throw new Error('closed');
    const outcome = await this.#indexer.run({ ...this.#place, changed, own: [...own], anew });
    if (this.#closed) throw new Error('closed');
    this.#lingering = setTimeout(() => this.#dismiss(), LINGER_MS).unref();
    this.#note(outcome);
    // A part that changes in place leaves the index as it is, yet those who follow its session should look.
    if (outcome.wrote || outcome.paths?.length) this.#tell();
    const newlyWatched = !outcome.paths && this.#watches?.set(outcome.watched);
    return outcome.more || Boolean(newlyWatched);
  }

  #note({ paths, problems, retry }: Outcome): void {
    const before = this.problems.join();
    const others = Object.entries(this.#problems).filter(([path]) => paths && !paths.includes(path));
    this.#problems = { ...Object.fromEntries(others), ...problems };
    if (before !== this.problems.join()) this.#tell();
    if (!paths || retry) this.#freshUntil = performance.now() + (this.#watches && !retry ? WATCHED_MS : UNWATCHED_MS);
  }

  #show(indexing: Indexing): void {
    this.indexing = indexing;
    this.#tell();
  }

  #tell(): void {
    if (this.#closed || !this.#options.changed) return;
    this.#telling ??= setTimeout(
      () => {
        [this.#telling, this.#toldAt] = [undefined, performance.now()];
        this.#options.changed?.();
      },
      Math.max(0, this.#toldAt + TELL_MS - performance.now()),
    ).unref();
  }

  async #dismiss(): Promise<void> {
    const indexer = this.#indexer;
    this.#indexer = undefined;
    await indexer?.end();
  }
}
