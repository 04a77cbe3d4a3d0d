import { Failure } from '../../protocol/failure.ts';
import {
  type DeviceFrame,
  type DeviceState,
  type HubFrame,
  RELAYS,
  type RelayInput,
  type RelayName,
  type RelayResult,
} from '../../protocol/link.ts';
import type { Row } from '../db/tables.ts';
import type { Viewer } from '../terminals/channels.ts';

const RELAY_TIMEOUT_MS = 30_000;

export type Relayed = Omit<Extract<DeviceFrame, { type: 'relayed' }>, 'type'>;

/** A connected device, whichever replica holds its connection. */
export abstract class Link {
  private readonly relays = new Map<number, (answer: Relayed) => void>();
  /** Not from 0, so that a late answer to an earlier link matches nothing. */
  private lastRelay = Math.floor(Math.random() * 2 ** 40);
  /** By a turn's `need`: why the device cannot work on that repository, or null if it can. */
  repositories = new Map<string, string | null>();
  /** By task. */
  readonly fatesAskedAt = new Map<string, number>();

  constructor(
    public device: Row<'devices'>,
    public state: DeviceState,
  ) {}

  /** A frame that is lost with the link is made good on the next connection. */
  abstract send(frame: HubFrame): void;
  abstract drop(): void;
  /** Passes a terminal's viewer through to the device. */
  abstract join(viewer: Viewer, opening: string): void;
  abstract readonly viewers: number;

  /** How many turns it may have claimed. */
  get slots(): number {
    return Math.min(this.state.slots, this.device.slotLimit ?? Infinity);
  }

  hasCleared(need: string | null): boolean {
    return need === null || this.repositories.get(need) === null;
  }

  async relay<N extends RelayName>(name: N, input: RelayInput<N>, ms = RELAY_TIMEOUT_MS): Promise<RelayResult<N>> {
    const answer = await this.ask(name, input, ms);
    if (answer.error) throw new Failure(answer.error.code, answer.error.message);
    return RELAYS[name].result.parse(answer.result) as RelayResult<N>;
  }

  /** Never rejects. */
  async ask(name: RelayName, input: unknown, ms: number): Promise<Relayed> {
    const id = ++this.lastRelay;
    const timer = setTimeout(() => this.giveUp(id), ms).unref();
    const answer = await new Promise<Relayed>((resolve) => {
      this.relays.set(id, resolve);
      this.sendRelay({ type: 'relay', id, name, input }, ms);
    });
    clearTimeout(timer);
    this.relays.delete(id);
    return answer;
  }

  relayed(answer: Relayed): void {
    this.relays.get(answer.id)?.(answer);
  }

  protected sendRelay(frame: Extract<HubFrame, { type: 'relay' }>, _ms: number): void {
    this.send(frame);
  }

  protected giveUpAll(): void {
    for (const id of this.relays.keys()) this.giveUp(id);
  }

  private giveUp(id: number): void {
    const message = `${this.device.label} did not answer. Check that it is awake and connected.`;
    this.relayed({ id, error: { code: 'device_offline', message } });
  }
}
