import { codeOf } from '../../protocol/failure.ts';
import type { Hub } from '../hub.ts';
import { GroupCommit } from './group-commit.ts';
import { isPostgres, lock } from './locks.ts';
import type { Db } from './tables.ts';

/** A transaction. Inside one, query through `db` here: SQLite has one connection, so `hub.db` would wait for ever. */
export interface Tx {
  readonly hub: Hub;
  readonly db: Db;
  /** Runs once the transaction has committed, and never if it has not. */
  after(effect: () => void): void;
  /** Runs if it has failed. */
  otherwise(undo: () => void): void;
}

/**
 * A transaction runs alone, in the whole hub, unless it is `shared`. Those on the path of every turn are: on PostgreSQL
 * they run side by side, and so must lock the rows that they rely on. On SQLite they share a commit. On both, one may
 * run before the effects of the one before it.
 */
export type Company = 'alone' | 'shared';

/** PostgreSQL's codes for a deadlock, a key that another transaction has just taken, and a table that has just gained a column. */
const WORTH_REPEATING = ['40P01', '23505', '0A000'];
const TRIES = 3;

const groups = new WeakMap<Db, GroupCommit>();

/** The transactions on PostgreSQL whose commit has been sent, each until its effects have run. */
const committing = new WeakMap<Db, Set<Promise<void>>>();

/** PostgreSQL frees a transaction's locks before it answers. Whoever takes one and then reads memory waits for this. */
export async function earlierEffects({ hub }: Tx): Promise<void> {
  await Promise.all(committing.get(hub.db) ?? []);
}

/** Gives what says that the effects have run, or never will. */
function noteCommit(db: Db): () => void {
  const all = committing.get(db) ?? new Set();
  let resolve = (): void => {};
  const over = new Promise<void>((given) => {
    resolve = given;
  });
  committing.set(db, all.add(over));
  return () => {
    all.delete(over);
    resolve();
  };
}

export function transact<T>(hub: Hub, work: (tx: Tx) => Promise<T>, company: Company = 'alone'): Promise<T> {
  return (isPostgres(hub.db) ? underLock : inGroup)(hub, work, company);
}

function inGroup<T>(hub: Hub, work: (tx: Tx) => Promise<T>, company: Company): Promise<T> {
  const group = groups.get(hub.db) ?? new GroupCommit(hub.db);
  groups.set(hub.db, group);
  const [effects, undos]: [(() => void)[], (() => void)[]] = [[], []];
  let result: T;
  return new Promise((resolve, reject) => {
    const finish = (steps: (() => void)[], answer: () => void): void => {
      runAll(hub, steps);
      answer();
    };
    group.add({
      alone: company === 'alone',
      async work(db) {
        result = await work({ hub, db, after: (one) => effects.push(one), otherwise: (one) => undos.push(one) });
      },
      committed: () => finish(effects, () => resolve(result)),
      failed: (error) => finish(undos, () => reject(error)),
    });
  });
}

async function underLock<T>(hub: Hub, work: (tx: Tx) => Promise<T>, company: Company): Promise<T> {
  for (let tried = 1; ; tried++) {
    const [effects, undos]: [(() => void)[], (() => void)[]] = [[], []];
    let endCommit: (() => void) | undefined;
    try {
      const result = await hub.db.transaction().execute(async (db) => {
        await lock(db, 'writes', tried === 1 ? company : 'alone');
        const done = await work({ hub, db, after: (one) => effects.push(one), otherwise: (one) => undos.push(one) });
        endCommit = noteCommit(hub.db);
        return done;
      });
      runAll(hub, effects);
      return result;
    } catch (error) {
      // With the connection lost, it may have committed all the same, and nobody has been told.
      if (endCommit) hub.cluster?.doubt();
      else runAll(hub, undos);
      if (tried < TRIES && WORTH_REPEATING.includes(codeOf(error) ?? '')) continue;
      throw error;
    } finally {
      endCommit?.();
    }
  }
}

/** The outcome stands whatever a step does. One that throws must not keep a later one from sending a claim. */
function runAll(hub: Hub, steps: (() => void)[]): void {
  for (const step of steps) {
    try {
      step();
    } catch (err) {
      hub.log.error({ err }, 'a step after a transaction failed');
    }
  }
}

/** Neither database keeps a NUL in text. */
export function storable(text: string): string {
  return text.replaceAll('\0', '\ufffd');
}
