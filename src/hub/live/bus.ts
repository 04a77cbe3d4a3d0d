import { EventEmitter, once } from 'node:events';
import type { Change } from '../../protocol/live.ts';
import type { Tx } from '../db/transact.ts';

/** Wake-ups. They carry no state: a listener reads that from the tables. */
interface Channels {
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
  /** The time at which one is next due has changed. */
  schedules: [];
}

/** What is emitted reaches every replica. */
export class Bus extends EventEmitter<Channels> {
  forward?: (channel: string, args: unknown[]) => void;

  constructor() {
    super();
    this.setMaxListeners(0);
    this.emit = (channel: unknown, ...args: unknown[]) => {
      this.emitHere(String(channel), ...args);
      if (channel !== 'newListener' && channel !== 'removeListener') this.forward?.(String(channel), args);
      return true;
    };
  }

  emitHere(channel: string, ...args: unknown[]): void {
    EventEmitter.prototype.emit.call(this, channel, ...args);
  }

  /** For when wake-ups may have been missed: every listener looks again, and every open stream is judged afresh. */
  wakeAll(): void {
    for (const channel of this.eventNames().map(String)) {
      if (channel.startsWith('person:')) this.emitHere(channel, { what: 'transfers' });
      else if (!/^(workspace:|newListener)/.test(channel)) this.emitHere(channel);
    }
  }
}

export function announce(tx: Tx, workspace: string, change: Change): void {
  tx.hub.cluster?.refuseIfDeaf();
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
