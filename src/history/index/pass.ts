import type { Indexing } from '../../protocol/history.ts';
import { keyOf, type Log } from '../stores/log.ts';
import { type Found, problemAt, scan, type Watched } from '../stores/scan.ts';
import { type Stores, withLog } from '../stores/stores.ts';
import type { Index } from './database.ts';
import { describe } from './describe.ts';
import { openWriter, readStep } from './writer.ts';

/** A pass stops after this long, so that what has changed meanwhile need not wait for a long backlog. */
const PASS_MS = 4_000;
/** The list shows early. Words are written in large batches, since small ones must be merged again. */
const [LIST_COMMIT_MS, WORDS_COMMIT_MS] = [300, 2_000];
/** A backlog below this is gone before anyone could be told of it. */
const NOTABLE_BYTES = 8 * 1024 * 1024;

export interface Order {
  file: string;
  stores: Stores;
  /** The paths that have changed, or null to look at everything. */
  changed: string[] | null;
  own: string[];
  anew: boolean;
}

export interface Outcome {
  /** There is more to do. */
  more: boolean;
  wrote: boolean;
  /** The files that were looked at, or null for all. */
  paths: string[] | null;
  problems: Record<string, string>;
  /** A store could not be read for now. */
  retry: boolean;
  watched: Watched[];
}

/** What the indexer prints: any number of the first for an order, then the second. */
export type Report = { indexing: Indexing } | { outcome: Outcome };

/** Brings the index up to date with the stores, newest sessions first: the list, and then the words. */
export function runPass(index: Index, order: Order, progress: (indexing: Indexing) => void): Outcome {
  const { found: all, paths, kept, problems, watched } = scan(order.stores, order.changed);
  const own = new Set(order.own);
  const found = new Map<string, Found>();
  for (const one of all) {
    const key = keyOf(one.harness, one.id);
    if (!found.has(key) && !own.has(one.id)) found.set(key, one);
  }
  const writer = openWriter(index);
  const known = new Map(writer.known(paths, [...found.keys()]).map((one) => [one.key, one]));
  let [wrote, retry, committedAt] = [false, kept.length > 0, performance.now()];

  function backlog(): Indexing {
    let [doneBytes, totalBytes] = [0, 0];
    for (const [key, { bytes, stamp, harness }] of found) {
      const { indexed, position = 0 } = known.get(key) ?? {};
      doneBytes += indexed === stamp ? bytes : harness === 'opencode' ? 0 : Math.min(position, bytes);
      totalBytes += bytes;
    }
    return totalBytes - doneBytes > NOTABLE_BYTES ? { doneBytes, totalBytes } : null;
  }

  function changed(commitMs: number): void {
    wrote = true;
    if (performance.now() - committedAt < commitMs) return;
    writer.commit();
    committedAt = performance.now();
    progress(backlog());
  }

  /** A session that cannot be read is passed over. */
  function read<T>(key: string, one: Found, use: (log: Log) => T): T | undefined {
    try {
      return withLog(one, use);
    } catch (error) {
      Object.assign(problems, problemAt(one.path, error));
      retry ||= one.harness === 'opencode';
      found.delete(key);
      return undefined;
    }
  }

  function list(key: string, one: Found): void {
    const about = read(key, one, (log) => describe(log, one));
    if (about) known.set(key, writer.list(one, about));
  }

  /** False if the time ran out first. */
  function addWords(deadline: number): boolean {
    for (const [key, one] of found) {
      for (let state = known.get(key); state && state.indexed !== one.stamp; state = known.get(key)) {
        if (performance.now() > deadline) return false;
        const from = state;
        const step = read(key, one, (log) => readStep(log, from));
        if (!step) break;
        if (step.rewritten) {
          writer.remove(state);
          known.delete(key);
          list(key, one);
        } else writer.add(state, one, step);
        changed(WORDS_COMMIT_MS);
      }
    }
    return true;
  }

  for (const [key, state] of known) {
    if (found.has(key) || kept.includes(state.path)) continue;
    writer.remove(state);
    changed(LIST_COMMIT_MS);
  }
  for (const [key, one] of found) {
    if (known.get(key)?.listed === one.stamp && known.get(key)?.path === one.path) continue;
    list(key, one);
    changed(LIST_COMMIT_MS);
  }
  if (backlog()) changed(0);
  const more = !addWords(performance.now() + PASS_MS);
  writer.commit();
  writer.close();
  if (more) progress(backlog());
  return { more, wrote, paths, problems, retry, watched };
}
