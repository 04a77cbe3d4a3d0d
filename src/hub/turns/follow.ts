import type { FinalStatus, Numbered } from '../../protocol/events.ts';
import type { Delivery } from '../../protocol/live.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Hub } from '../hub.ts';
import { endOf, replyTo, turnById } from './turns.ts';
import { whyWaiting } from './waits.ts';

const PAGE_BATCHES = 20;

interface Position {
  epoch: number;
  seq: number;
}

/**
 * A turn's events after `cursor`, then its end. The viewer pulls: one that is slow holds nothing in memory and delays
 * nobody, and reads from the database what it missed. One that is ahead of the database waits for the device's resend.
 */
export async function* followTurn(
  hub: Hub,
  first: Row<'turns'>,
  cursor: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Delivery[]> {
  const { id } = first;
  const [epoch = 0, seq = 0] = cursor?.split('.').map(Number) ?? [];
  let at: Position = { epoch, seq };
  let { device } = first;
  /** The wait that the viewer shows; unknown for one that comes back. */
  let shown: string | null | undefined = cursor ? undefined : null;
  /** The tables may hold something new. */
  let stale = true;
  let woken = false;
  let resume = (): void => {};
  const wake = (): void => {
    woken = true;
    resume();
  };
  const recheck = (): void => {
    stale = true;
    wake();
  };
  const deliver = (from: number, events: Numbered[]): Delivery[] =>
    events.flatMap(({ seq, event }) => {
      at = { epoch: from, seq };
      if (event.type === 'wait') shown = event.reason;
      return event.type === 'end' ? [] : { cursor: `${from}.${seq}`, event };
    });

  hub.bus.on(`turn:${id}`, wake).on(`device:${device}`, recheck);
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted) {
      woken = false;
      const tail = hub.intakes.get(id) ?? hub.cluster?.tails.get(id);
      const live = tail && at.epoch <= tail.epoch ? tail.after(at.epoch === tail.epoch ? at.seq : 0) : undefined;
      if (tail && live?.length) {
        yield deliver(tail.epoch, live);
        continue;
      }
      if (stale || !live || shown) {
        stale = false;
        const turn = only(await turnById(hub.db, { id }));
        if (turn.seq > (turn.epoch === at.epoch ? at.seq : 0) && turn.epoch >= at.epoch) {
          yield (await storedAfter(hub.db, id, at)).flatMap((page) => deliver(page.epoch, page.events));
          stale = true;
          continue;
        }
        if (turn.endedAt) {
          const reply = await replyTo(hub.db, turn);
          yield [{ event: { type: 'end', status: turn.status as FinalStatus, reply, ...endOf(turn) } }];
          return;
        }
        if (turn.device !== device) {
          hub.bus.off(`device:${device}`, recheck).on(`device:${turn.device}`, recheck);
          device = turn.device;
        }
        const reason = await whyWaiting(hub, turn);
        if (reason !== shown) {
          shown = reason;
          yield [{ event: { type: 'wait', reason } }];
        }
      }
      if (!woken) {
        await new Promise<void>((resolve) => {
          resume = resolve;
        });
      }
    }
  } finally {
    hub.bus.off(`turn:${id}`, wake).off(`device:${device}`, recheck);
    signal.removeEventListener('abort', wake);
  }
}

const batchesAfter = prepared((db, { turn, epoch, seq }: Position & { turn: string }) =>
  db
    .selectFrom('events')
    .select(['epoch', 'batch'])
    .where('turn', '=', turn)
    .where(({ eb, refTuple, tuple }) => eb(refTuple('epoch', 'seq'), '>', tuple(epoch, seq)))
    .orderBy('epoch')
    .orderBy('seq')
    .limit(PAGE_BATCHES),
);

async function storedAfter(db: Db, turn: string, at: Position): Promise<{ epoch: number; events: Numbered[] }[]> {
  const rows = await batchesAfter(db, { turn, ...at });
  return rows.map(({ epoch, batch }) => ({
    epoch,
    events: (JSON.parse(batch) as Numbered[]).filter(({ seq }) => epoch > at.epoch || seq > at.seq),
  }));
}
