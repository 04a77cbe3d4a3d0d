import { setImmediate as restOfThisRound } from 'node:timers/promises';
import { CompiledQuery } from 'kysely';
import type { Db } from './tables.ts';

/** Nothing else runs meanwhile, live text included. */
const GROUP_MS = 10;

const BEGIN = CompiledQuery.raw('savepoint member');
const UNDO = CompiledQuery.raw('rollback to member');
const END = CompiledQuery.raw('release member');

/** One transaction. Exactly one of `committed` and `failed` is called, and neither may throw. */
export interface Member {
  /** It must see the effects of all before it, and all after it its own. */
  alone: boolean;
  work(db: Db): Promise<void>;
  committed(): void;
  failed(error: unknown): void;
}

/**
 * SQLite's transactions, one after another. Those that arrive in one round of the event loop share a commit, and so
 * a wait for the disk. Each has a savepoint, so that it fails by itself, and none hears anything before that commit.
 */
export class GroupCommit {
  private readonly waiting: Member[] = [];
  private busy = false;

  constructor(private readonly db: Db) {}

  add(member: Member): void {
    this.waiting.push(member);
    if (!this.busy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.busy = true;
    for (let first = this.waiting[0]; first; first = this.waiting[0]) {
      if (!first.alone) await restOfThisRound();
      await this.commit(this.waiting.shift() as Member);
    }
    this.busy = false;
  }

  private async commit(first: Member): Promise<void> {
    const group = [first];
    const errors = new Map<Member, unknown>();
    const nextInGroup = (): Member | undefined => (first.alone || this.waiting[0]?.alone ? undefined : this.waiting[0]);
    try {
      await this.db.transaction().execute(async (db) => {
        if (!nextInGroup()) return first.work(db);
        const deadline = performance.now() + GROUP_MS;
        for (const member of group) {
          await db.executeQuery(BEGIN);
          try {
            await member.work(db);
          } catch (error) {
            errors.set(member, error);
            // After some errors, such as a full disk, SQLite has undone the whole group.
            await db.executeQuery(UNDO).catch(() => Promise.reject(error));
          }
          await db.executeQuery(END);
          if (nextInGroup() && performance.now() < deadline) group.push(this.waiting.shift() as Member);
        }
      });
    } catch (error) {
      for (const member of group) errors.set(member, error);
    }
    for (const member of group) {
      if (errors.has(member)) member.failed(errors.get(member));
      else member.committed();
    }
  }
}
