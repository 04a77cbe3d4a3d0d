import { AttemptState } from '../../protocol/attempts.ts';
import type { DeviceEnd, DeviceEvent, Numbered } from '../../protocol/events.ts';
import { recordOfTurn } from '../audit/record.ts';
import { lockDevice } from '../db/locks.ts';
import { prepared } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import { storable, type Tx, transact } from '../db/transact.ts';
import { heldLink } from '../devices/device-link.ts';
import type { Hub } from '../hub.ts';
import { closeItem, openItem } from '../inbox/items.ts';
import { noteAttempt } from '../tasks/turns.ts';
import { dispatch } from './pools.ts';
import { settle } from './settle.ts';
import { announceTurn } from './turns.ts';

const BATCHED = new Set<DeviceEvent['type']>(['start', 'text', 'step', 'notice']);
const BATCH_MS = 250;
/** Batches fall due on a common beat, so that those of many turns share a commit. */
const BEAT_MS = 25;
const BATCH_EVENTS = 500;
/** A device escalates to killing the harness well within this. */
export const STOP_DEADLINE_MS = 8_000;

export interface LiveTail {
  readonly epoch: number;
  /** The events after `seq`, or undefined when some of them have to be read from the database. */
  after(seq: number): Numbered[] | undefined;
}

export function intakesOf(hub: Hub, device: string): Intake[] {
  return [...hub.intakes.values()].filter(({ turn }) => turn.device === device);
}

/**
 * Takes in the events of one claim. Text and steps reach viewers at once and the database in batches. An event that
 * changes the turn's state is committed before anyone sees it. The device is told only of what has been committed.
 */
export class Intake implements LiveTail {
  /** Seen by viewers, but not yet committed. */
  private tail: Numbered[] = [];
  private committed: number;
  /** The last event that the other replicas have been told. */
  private told = 0;
  private startedAt: number | null;
  private queue = Promise.resolve();
  private closed = false;
  private batchTimer?: NodeJS.Timeout;
  private stopTimer?: NodeJS.Timeout;

  constructor(
    private readonly hub: Hub,
    readonly turn: Row<'turns'>,
  ) {
    this.committed = turn.seq;
    this.startedAt = turn.startedAt;
  }

  get epoch(): number {
    return this.turn.epoch;
  }

  isBehind(seq: number): boolean {
    return this.closed || this.committed < seq;
  }

  after(seq: number): Numbered[] | undefined {
    return seq < this.committed ? undefined : this.tail.filter((numbered) => numbered.seq > seq);
  }

  receive(events: Numbered[]): void {
    this.enqueue(async () => {
      for (const numbered of events) {
        if (this.closed || numbered.seq <= (this.tail.at(-1)?.seq ?? this.committed)) continue;
        const { type } = numbered.event;
        if (type === 'start') this.startedAt ??= Date.now();
        if (!BATCHED.has(type)) await this.commit(numbered);
        else if (this.tail.push(numbered) >= BATCH_EVENTS) await this.commit();
        else this.batchTimer ??= setTimeout(() => this.flush(), BATCH_MS - (Date.now() % BEAT_MS));
      }
      this.show();
    });
  }

  private show(): void {
    const { bus, cluster } = this.hub;
    const { id: turn, epoch } = this.turn;
    bus.emitHere(`turn:${turn}`);
    if (!cluster || cluster.replicas < 2 || this.closed) return;
    const events = this.tail.filter(({ seq }) => seq > this.told);
    this.told = events.at(-1)?.seq ?? this.told;
    cluster.tell({ type: 'tail', turn, epoch, committed: this.committed, events });
  }

  flush(): Promise<void> {
    return this.enqueue(async () => {
      await this.commit();
      if (this.hub.cluster) this.show();
    });
  }

  /** Asks the device to stop the turn, and ends it here if the device cannot be heard from. */
  stop(): Promise<void> {
    const link = this.hub.links.get(this.turn.device);
    link?.send({ type: 'stop', turn: this.turn.id });
    const giveUp = (): Promise<void> =>
      this.enqueue(async () => {
        await this.commit();
        await transact(this.hub, (tx) => settle(tx, this.turn, UNCONFIRMED_STOP));
      });
    if (!link) return giveUp();
    this.stopTimer ??= setTimeout(giveUp, STOP_DEADLINE_MS);
    return Promise.resolve();
  }

  async close(): Promise<void> {
    await this.flush();
    this.discard();
  }

  discard(): void {
    this.closed = true;
    clearTimeout(this.batchTimer);
    clearTimeout(this.stopTimer);
    if (this.hub.intakes.get(this.turn.id) !== this) return;
    this.hub.intakes.delete(this.turn.id);
    this.hub.cluster?.tell({ type: 'untail', turn: this.turn.id });
    this.hub.bus.emitHere(`turn:${this.turn.id}`);
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    this.queue = this.queue
      .then(() => (this.closed ? undefined : work()))
      .catch((err) => {
        // Nothing of it was acknowledged, so the device sends it again on its next connection.
        this.hub.log.error({ err, turn: this.turn.id }, 'could not store events');
        this.discard();
        heldLink(this.hub, this.turn.device)?.drop();
      });
    return this.queue;
  }

  /** For a turn that is ended from outside, in that transaction: what viewers have seen is kept, and no more comes. */
  async storeTail(tx: Tx): Promise<void> {
    this.closed = true;
    await this.store(tx, this.tail);
  }

  private async commit(last?: Numbered): Promise<void> {
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    if (!last && this.tail.length === 0) return;
    await transact(
      this.hub,
      async (tx) => {
        if (this.closed) return;
        const holder = await lockDevice(tx.db, this.turn.device);
        // The device has moved, and sends its new replica all that was not committed when it arrived.
        if (holder && holder !== this.hub.cluster?.id) return tx.after(() => this.discard());
        await this.store(tx, last ? [...this.tail, last] : this.tail);
        if (last) await apply(tx, this.turn, last.event);
      },
      'shared',
    );
  }

  private async store(tx: Tx, batch: Numbered[]): Promise<void> {
    const seq = batch.at(-1)?.seq;
    if (seq === undefined) return;
    const { id: turn, epoch, device } = this.turn;
    const [current] = await advance(tx.db, { turn, epoch, seq, from: this.committed, startedAt: this.startedAt });
    if (!current) throw new Error('The claim is no longer current.');
    await insertBatch(tx.db, { turn, epoch, seq, batch: JSON.stringify(batch) });
    tx.after(() => {
      this.committed = seq;
      this.tail = [];
      heldLink(this.hub, device)?.send({ type: 'ack', turn, epoch, seq });
    });
  }
}

const advance = prepared(
  (
    db,
    { turn, epoch, seq, from, startedAt }: Omit<Row<'events'>, 'batch'> & { from: number; startedAt: number | null },
  ) =>
    db
      .updateTable('turns')
      .set({ seq, startedAt })
      .where('id', '=', turn)
      .where('epoch', '=', epoch)
      .where('seq', '=', from)
      .where('endedAt', 'is', null)
      .returning('id'),
);

const insertBatch = prepared((db, { turn, epoch, seq, batch }: Row<'events'>) =>
  db.insertInto('events').values({ turn, epoch, seq, batch }),
);

export const UNCONFIRMED_STOP: DeviceEnd = {
  type: 'end',
  status: 'stopped',
  reason: 'Its device could not be reached. Work there stops as soon as it reconnects.',
};

async function apply(tx: Tx, turn: Row<'turns'>, event: DeviceEvent): Promise<void> {
  switch (event.type) {
    case 'ask':
      return openItem(tx, turn, event);
    case 'answered':
      return closeItem(tx, turn, event);
    case 'attempt':
      return noteAttempt(tx, turn, AttemptState.parse(event));
    case 'decided':
      return recordOfTurn(tx.db, turn, {
        action: 'policy',
        outcome: event.outcome,
        subject: `${event.tool}: ${event.title}`,
        detail: event.why,
      });
    case 'end':
      return settle(tx, turn, event);
    case 'wait':
      await tx.db
        .updateTable('turns')
        .set({
          status: event.reason ? 'waiting' : 'running',
          reason: event.reason && storable(event.reason),
          parked: event.lends ? 2 : event.parked ? 1 : 0,
        })
        .where('id', '=', turn.id)
        .execute();
      if (event.parked) await dispatch(tx, turn.device);
      return announceTurn(tx, turn);
  }
}
