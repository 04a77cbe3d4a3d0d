import { PEER_LIMITS } from '../../protocol/peers.ts';
import type { Db } from './tables.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Deletes what has outlived its use: expired credentials, links and guesses, day-old idempotency keys and unsent uploads, and old mail. */
export async function sweep(db: Db): Promise<void> {
  const now = Date.now();
  for (const table of ['credentials', 'invitations', 'resets', 'guesses', 'peerListeners'] as const) {
    await db.deleteFrom(table).where('expiresAt', '<', now).execute();
  }
  const forgotten = now - PEER_LIMITS.keptDays * DAY_MS;
  await db.deleteFrom('peers').where('usedAt', '<', forgotten).execute();
  for (const table of ['mail', 'peerQuestions'] as const) {
    await db.deleteFrom(table).where('createdAt', '<', forgotten).execute();
  }
  await db
    .deleteFrom('requests')
    .where('createdAt', '<', now - DAY_MS)
    .execute();
  await db
    .deleteFrom('attachments')
    .where('room', 'is', null)
    .where('createdAt', '<', now - DAY_MS)
    .execute();
}
