import { messageOf } from '../../protocol/failure.ts';
import type { Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import { heldLinks } from '../devices/device-link.ts';
import type { Hub } from '../hub.ts';
import type { Message } from './messages.ts';
import { Mirror } from './mirror.ts';
import { pass } from './pass.ts';
import { releaseOrphans } from './reconcile.ts';
import { ReconcileQueue } from './reconcile-queue.ts';
import { RemoteLink } from './remote-link.ts';
import { RemoteViewers } from './remote-viewers.ts';
import { Tail } from './tail.ts';
import { Wire } from './wire.ts';

const RETRY_MS = 250;

/** This process as one of a hub's replicas. The tables are the truth; messages only say when to look at them. */
export class Cluster {
  /** It hears the others. While it does not, it holds no link. */
  ready = false;
  readonly tails = new Map<string, Tail>();
  private wire?: Wire;
  private alive = new Set<number>();
  private readonly leaving = new Set<number>();
  private readonly mirror: Mirror;
  private readonly viewers = new RemoteViewers((message, to) => this.tell(message, to));
  private readonly reconciles: ReconcileQueue;
  private readonly underWay = new Set<Promise<void>>();
  /** How many catch-ups wait for the transactions that were under way. */
  private waiting = 0;
  private timer?: NodeJS.Timeout;
  private closed = false;

  constructor(
    private readonly hub: Hub,
    private readonly url: string,
  ) {
    this.reconciles = new ReconcileQueue(hub);
    this.mirror = new Mirror(hub, (message, to) => this.tell(message, to));
    hub.bus.forward = (channel, args) => this.tell({ type: 'bus', channel, args });
  }

  /** A new one with each connection. */
  get id(): number {
    return this.wire?.id ?? 0;
  }

  get replicas(): number {
    return this.alive.size;
  }

  async join(): Promise<void> {
    const again = this.wire !== undefined;
    const wire: Wire = new Wire(this.url, this.hub.vault, {
      heard: (message, from) => this.heard(message, from),
      rollCall: (alive) => this.rollCall(alive),
      lost: (cause) => this.lost(cause),
    });
    this.wire = wire;
    await wire.open();
    await this.readLinks().catch((error) => {
      wire.fail(error);
      throw error;
    });
    this.ready = !wire.ended;
    this.start(releaseOrphans(this.hub));
    if (!again) return this.tell({ type: 'hello' });
    this.hub.log.info('PostgreSQL is back');
    this.doubt();
  }

  tell(message: Message, to?: number): void {
    this.wire?.tell(message, to);
  }

  /** What a replica wrote while the others take it for gone would be told to nobody, should it then die. */
  refuseIfDeaf(): void {
    if (!this.ready) throw new Error('This replica does not hear the others.');
  }

  /** Says that a device's link has changed. */
  share(row: Row<'devices'>): void {
    // The device may have moved on before this replica learned of its own commit.
    if (!this.apply(row)) this.start(this.readLinks(row.id));
    this.tell({ type: 'link', row });
  }

  /** Has every replica read afresh all that a message could have told it. */
  doubt(): void {
    this.tell({ type: 'doubt' });
    this.start(this.catchUp());
  }

  async close(): Promise<void> {
    this.closed = true;
    this.reconciles.close();
    clearTimeout(this.timer);
    await Promise.all(this.underWay);
    this.tell({ type: 'bye' });
    await this.wire?.close();
  }

  private heard(message: Message, from: number): void {
    const { bus } = this.hub;
    this.meet(from);
    switch (message.type) {
      case 'bus':
        bus.emitHere(message.channel, ...message.args);
        break;
      case 'doubt':
        this.start(this.catchUp());
        break;
      case 'hello':
        break;
      case 'bye':
        this.leaving.add(from);
        break;
      case 'link':
        this.apply(message.row);
        break;
      case 'nudge':
        this.start(this.reconciles.add(message.device, message.agents));
        break;
      case 'tail': {
        // It was claimed here just as its device moved, and would hide the text from this replica's viewers.
        const intake = this.hub.intakes.get(message.turn);
        if (intake && this.hub.links.get(intake.turn.device) instanceof RemoteLink) intake.discard();
        const known = this.tails.get(message.turn);
        const tail = known?.epoch === message.epoch ? known : new Tail(message.epoch);
        this.tails.set(message.turn, tail);
        tail.add(message.committed, message.events);
        bus.emitHere(`turn:${message.turn}`);
        break;
      }
      case 'untail':
        this.tails.delete(message.turn);
        bus.emitHere(`turn:${message.turn}`);
        break;
      default:
        pass(this.hub, this.viewers, message, from, (answer) => this.tell(answer, from));
    }
  }

  private meet(replica: number): void {
    if (this.alive.has(replica)) return;
    this.alive.add(replica);
    // A roll call can miss one that is just starting, and its links were then forgotten.
    this.start(this.readLinks());
    // A replica that is alone tells nobody of new text.
    for (const turn of this.hub.intakes.keys()) this.tell({ type: 'bus', channel: `turn:${turn}`, args: [] }, replica);
  }

  private apply(row: Row<'devices'>): boolean {
    const { replica } = row;
    return this.mirror.apply(row, replica === this.id ? 'here' : replica && this.alive.has(replica) ? replica : null);
  }

  private rollCall(alive: Set<number>): void {
    const gone = [...this.alive].filter((id) => !alive.has(id));
    // Each transaction that a frozen replica has queued would otherwise hold the lock for the server's whole timeout.
    if (this.waiting > 0) this.wire?.endStalled();
    if (this.ready) for (const id of alive) this.meet(id);
    this.alive = alive;
    for (const id of gone) {
      this.mirror.forget(id);
      this.viewers.forget(id);
      this.start(releaseOrphans(this.hub));
      // It may have died between a commit and the telling of it.
      if (!this.leaving.delete(id)) this.start(this.catchUp());
    }
  }

  private lost(cause: unknown): void {
    const { hub } = this;
    if (this.ready) {
      hub.log.error({ cause: messageOf(cause) }, 'lost PostgreSQL; retrying');
      hub.bus.wakeAll();
    }
    this.ready = false;
    this.alive.clear();
    this.mirror.forget();
    for (const link of heldLinks(hub)) link.drop();
    if (!this.closed) this.timer = setTimeout(() => this.start(this.join().catch(() => {})), RETRY_MS);
  }

  private async readLinks(only?: string): Promise<void> {
    const linked = this.hub.db.selectFrom('devices').selectAll().where('linkVersion', '>', 0);
    for (const row of await (only ? linked.where('id', '=', only) : linked).execute()) this.apply(row);
  }

  private async catchUp(): Promise<void> {
    const { hub } = this;
    // A commit can outlast the replica that sent it. This waits for all that are under way.
    this.waiting++;
    await transact(hub, async () => {}).finally(() => this.waiting--);
    await this.readLinks();
    this.tails.clear();
    hub.bus.wakeAll();
    const busy = [...hub.intakes.values()].map(({ turn }) => turn.device);
    for (const id of new Set([...busy, ...heldLinks(hub).map(({ device }) => device.id)]))
      await this.reconciles.add(id, true);
  }

  /** Work that fails leaves us behind, so we start again as after a lost connection. */
  private start(work: Promise<void>): void {
    const { wire } = this;
    const tracked = work.catch((error) => wire?.fail(error)).finally(() => this.underWay.delete(tracked));
    this.underWay.add(tracked);
  }
}
