import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Home } from '../../home/paths.ts';
import { readRunFile } from '../../home/run-file.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Peer } from '../../protocol/peers.ts';
import { send } from '../control/send.ts';
import { connectHub, type HubClient } from '../hub-client.ts';
import { ensureDaemon } from './autostart.ts';
import { type Caller, findCaller } from './caller.ts';

const LONGEST_RETRY_MS = 3_000;
const REVIVE_EVERY_MS = 60_000;

/** Keeps one hand-run session connected to the hub, through restarts of either. */
export class Presence {
  /** As the hub last told it. */
  peer?: Peer;
  private readonly instance = randomUUID();
  private caller: Caller = { session: null };
  private starting?: Promise<void>;
  private revivedAt = 0;
  private left = false;
  private wake = (): void => {};

  constructor(
    private readonly home: Home,
    private readonly harness: string,
    private readonly port: number | undefined,
  ) {}

  /** Starts Gangway unless it runs. */
  start(): Promise<void> {
    this.starting ??= ensureDaemon(this.home, this.port).finally(() => {
      this.starting = undefined;
    });
    return this.starting;
  }

  async register(hub: HubClient, caller: Caller): Promise<Peer> {
    if (caller.session) this.caller = caller;
    const device = await hub.localDevice();
    if (!device) throw new Failure('unreachable', 'This computer has not reached its hub. See `gangway status`.');
    const { instance, harness } = this;
    const body = { device, instance, harness, session: this.caller.session, folder: process.cwd() };
    const peer = await hub.call('POST /peers', { body });
    const moved = peer.id !== this.peer?.id;
    this.peer = peer;
    if (moved) this.wake();
    return peer;
  }

  /** Runs until `leave`. What goes wrong here is told by the next tool that is called. */
  async stay(): Promise<void> {
    await this.start().catch(() => {});
    for (let failures = 0; !this.left; ) {
      try {
        await this.hold(failures > 0);
        failures = 0;
      } catch {
        await delay(Math.min(100 * 2 ** failures++, LONGEST_RETRY_MS));
        void this.revive().catch(() => {});
      }
    }
  }

  async leave(): Promise<void> {
    this.left = true;
    if (!this.peer) return;
    const hub = await connectHub(this.home);
    await hub.call('POST /peers/:id/leave', { id: this.peer.id, body: { instance: this.instance } });
  }

  private async hold(wasLost: boolean): Promise<void> {
    const [hub, caller] = await Promise.all([connectHub(this.home), findCaller(this.harness, process.env)]);
    if (this.left) return;
    const moved = caller.session && caller.session !== this.caller.session;
    const { id, unread } = this.peer && !wasLost && !moved ? this.peer : await this.register(hub, caller);
    const woken = new Promise<void>((resolve) => {
      this.wake = resolve;
    });
    const held = hub.call('POST /peers/:id/hold', { id, body: { instance: this.instance, unread } });
    const peer = await Promise.race([held, woken]);
    if (peer && this.peer?.id === id) this.peer = peer;
  }

  /** A process that was told to stop removes its run file, and stays stopped. One that crashed leaves it. */
  private async revive(): Promise<void> {
    const run = readRunFile(this.home, 'device');
    if (!run || this.left || Date.now() - this.revivedAt < REVIVE_EVERY_MS) return;
    await delay(LONGEST_RETRY_MS);
    if (readRunFile(this.home, 'device')?.key !== run.key || (await send(this.home, 'device', 'status'))) return;
    // The process that was there a moment ago may just have been told to stop.
    if (!readRunFile(this.home, 'device')) return;
    this.revivedAt = Date.now();
    await this.start();
  }
}
