import { EventEmitter, once } from 'node:events';
import type { Change } from '../../protocol/live.ts';
import type { Tx } from '../db/transact.ts';

/** Wake-ups. They carry no state: a listener reads that from the tables. */
export type Bus = EventEmitter<{
  [workspace: `workspace:${string}`]: [Change];
  /** It has new events, or its status has changed. */
  [turn: `turn:${string}`]: [];
  /** Its link or its queue has changed, and with them the reason why its turns wait. */
  [device: `device:${string}`]: [];
  /** The item with this id has opened or been settled. */
  inbox: [item: string];
  /** It has been approved or refused. */
  [join: `join:${string}`]: [];
  /** What this person may read has changed. */
  [person: `access:${string}`]: [];
  /** For this person's own browsers. */
  [person: `person:${string}`]: [Change];
  /** A turn in it has changed its status. */
  [conversation: `conversation:${string}`]: [];
  /** This hand-run session's mail, questions or presence have changed. */
  [peer: `peer:${string}`]: [];
  /** It has been revoked. */
  [credential: `credential:${string}`]: [];
}>;

export function createBus(): Bus {
  const bus: Bus = new EventEmitter();
  return bus.setMaxListeners(0);
}

export function announce(tx: Tx, workspace: string, change: Change): void {
  tx.after(() => {
    tx.hub.bus.emit(`workspace:${workspace}`, change);
    if (change.what === 'inbox') tx.hub.bus.emit('inbox', change.item);
  });
}

const HOLD_MS = 25_000;

/** For a call that waits: looks again at each wake-up until `look` is `done`, or for as long as a proxy would bear. */
export async function hold<T>(
  bus: Bus,
  channel: 'inbox' | `conversation:${string}` | `peer:${string}` | `person:${string}`,
  look: () => Promise<T>,
  done: (seen: T) => boolean,
  atMostMs = HOLD_MS,
): Promise<T> {
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), Math.max(0, Math.min(atMostMs, HOLD_MS))).unref();
  try {
    for (;;) {
      const woken = once(bus, channel, { signal: over.signal }).then(
        () => true,
        () => false,
      );
      const seen = await look();
      if (done(seen) || !(await woken)) return seen;
    }
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
