import { setTimeout as sleep } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import { DAY_MS } from '../../protocol/days.ts';
import { PEER_LIMITS } from '../../protocol/peers.ts';
import type { Hub } from '../hub.ts';
import { applyRetention, type Batches } from '../operations/retention.ts';
import { isPostgres } from './locks.ts';
import type { Db, Tables } from './tables.ts';

const EVERY_MS = 60 * 60 * 1000;
const PAUSE_MS = 5;
const ROWS = 500;

/** Deletes what has outlived its use, now and every hour. Gives what ends it. Replicas may all do so at once. */
export function startSweeping(hub: Hub): () => Promise<void> {
  const stopped = new AbortController();
  const { signal } = stopped;
  async function sweep(): Promise<void> {
    for (const batches of [expired(hub.db), applyRetention(hub)]) {
      for await (const _ of batches) {
        await sleep(PAUSE_MS);
        if (signal.aborted) return;
      }
    }
  }
  async function repeat(): Promise<void> {
    while (!signal.aborted) {
      await sweep().catch((err) => hub.log.error({ err }, 'sweep failed'));
      await sleep(EVERY_MS, undefined, { signal, ref: false }).catch(() => {});
    }
  }
  const running = repeat();
  return () => {
    stopped.abort();
    return running;
  };
}

/** Credentials, links and guesses past their time, day-old idempotency keys and unsent uploads, and old mail. */
async function* expired(db: Db): Batches {
  const now = Date.now();
  for (const table of ['credentials', 'invitations', 'resets', 'guesses', 'peerListeners'] as const)
    yield* deleteAll(db, table, sql`"expiresAt" < ${now}`);
  const forgotten = now - PEER_LIMITS.keptDays * DAY_MS;
  yield* deleteAll(db, 'peers', sql`"usedAt" < ${forgotten}`);
  for (const table of ['mail', 'peerQuestions'] as const) yield* deleteAll(db, table, sql`"createdAt" < ${forgotten}`);
  yield* deleteAll(db, 'requests', sql`"createdAt" < ${now - DAY_MS}`);
  yield* deleteAll(db, 'attachments', sql`room is null and "createdAt" < ${now - DAY_MS}`);
}

async function* deleteAll(db: Db, name: keyof Tables, condition: RawBuilder<unknown>): Batches {
  const table = sql.table(name);
  const some = sql`from ${table} where ${condition} limit ${sql.lit(ROWS)}`;
  const batch = isPostgres(db)
    ? sql`delete from ${table} where ctid = any(array(select ctid ${some} for update skip locked)) returning 1`
    : sql`delete from ${table} where rowid in (select rowid ${some}) returning 1`;
  while ((await batch.execute(db)).rows.length === ROWS) yield;
}
