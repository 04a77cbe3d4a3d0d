import { memoryOf } from '../../process/memory.ts';
import type { Config } from '../config/config.ts';
import type { HarnessProcess } from './harness-process.ts';
import type { Launch } from './launch.ts';
import type { SavedSession } from './session-store.ts';

interface Entry {
  /** A seat, or the agent's id for a spare that has none yet. */
  key: string;
  launch: string;
  process: Promise<HarnessProcess>;
  /** Set once the process has started. */
  opened?: HarnessProcess;
  busy: boolean;
  expiry?: NodeJS.Timeout;
}

export interface Lease {
  process: Promise<HarnessProcess>;
  /** Gives the process back to be kept warm, or ends it. */
  release(keep: boolean): Promise<void>;
}

export interface PoolSource {
  open(launch: Launch, saved: SavedSession | undefined): Promise<HarnessProcess>;
  load(seat: string): Promise<SavedSession | undefined>;
  limits(): Config['warm'];
}

/** Soon, but off the path of a turn, and once for a run of turns. */
const WEIGH_MS = 1_000;

/** Keeps each seat's process between turns, and a spare for each agent in use. No process serves two seats. */
export class Pool {
  /** Least recently used first. */
  private readonly entries = new Map<string, Entry>();
  /** By key: a process that is ending, and may still write to its session. */
  private readonly ending = new Map<string, Promise<void>>();
  private closed = false;
  private weighing?: NodeJS.Timeout;

  constructor(private readonly source: PoolSource) {}

  get warm(): number {
    return this.idle().length;
  }

  /**
   * The process for a seat's turn. `heard` is 0 when the hub knows of no earlier turn in this seat. Such a seat can still
   * have a forked session, unless the prompt `opens` its conversation.
   */
  acquire(seat: string, launch: Launch, heard: number, opens: boolean): Lease {
    const entry =
      this.matching(seat, launch) ??
      this.add(seat, launch, async () => {
        const saved = heard > 0 || !opens ? await this.source.load(seat) : undefined;
        if (saved && (heard > 0 || saved.forked)) return this.source.open(launch, saved);
        const spare = this.matching(launch.agent, launch);
        if (!spare) return this.source.open(launch, undefined);
        this.forget(spare);
        return spare.process;
      });
    entry.busy = true;
    clearTimeout(entry.expiry);
    return {
      process: entry.process,
      release: async (keep) => (keep ? this.rest(entry) : this.end(entry)),
    };
  }

  /** Starts what the next turn would need: the seat's own session if it has one, or else a spare. */
  async prepare(launch: Launch, seat?: string): Promise<void> {
    const saved = seat ? await this.source.load(seat) : undefined;
    const key = seat && (saved || this.entries.has(seat)) ? seat : launch.agent;
    if (this.closed || this.source.limits().max === 0 || this.entries.get(key)?.busy) return;
    this.rest(this.matching(key, launch) ?? this.add(key, launch, () => this.source.open(launch, saved)));
  }

  /** Ends the idle processes of the agents for which `stale` holds. */
  dismiss(stale: (agent: string) => boolean): void {
    for (const entry of this.idle()) if (stale(entry.key.split('.').at(-1) ?? '')) void this.end(entry);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const entry of this.entries.values()) void this.end(entry);
    await Promise.all(this.ending.values());
  }

  private idle(): Entry[] {
    return [...this.entries.values()].filter((entry) => !entry.busy);
  }

  /** The entry under that key, unless it was launched differently or has gone stale, in which case it ends. */
  private matching(key: string, launch: Launch): Entry | undefined {
    const entry = this.entries.get(key);
    if (!entry || (entry.launch === identify(launch) && !entry.opened?.stale())) return entry;
    void this.end(entry);
    return undefined;
  }

  private add(key: string, launch: Launch, open: () => Promise<HarnessProcess>): Entry {
    const process = this.ending.get(key)?.then(open) ?? open();
    const entry: Entry = { key, launch: identify(launch), process, busy: false };
    this.entries.set(key, entry);
    const forget = (): void => this.forget(entry);
    process
      .then((opened) => {
        entry.opened = opened;
        this.weighSoon();
        return opened.closed;
      })
      .then(forget, forget);
    return entry;
  }

  private rest(entry: Entry): void {
    if (this.entries.get(entry.key) !== entry) return;
    const { max, idleMinutes } = this.source.limits();
    this.forget(entry);
    this.entries.set(entry.key, entry);
    entry.busy = false;
    entry.expiry = setTimeout(() => this.end(entry), idleMinutes * 60_000).unref();
    const idle = this.idle();
    for (const oldest of idle.slice(0, Math.max(0, idle.length - max))) void this.end(oldest);
    this.weighSoon();
  }

  /** Ends the idle processes that do not fit the memory budget, keeping the most recently used. */
  weighSoon(): void {
    this.weighing ??= setTimeout(async () => {
      const idle = this.idle().reverse();
      const sizes = await memoryOf(idle.map(({ opened }) => opened?.pid() ?? -1));
      this.weighing = undefined;
      let room = this.source.limits().memoryMb;
      for (const [at, entry] of idle.entries()) {
        const size = sizes[at] ?? 0;
        if (entry.busy || this.entries.get(entry.key) !== entry) continue;
        if (size <= room) room -= size;
        else void this.end(entry);
      }
    }, WEIGH_MS).unref();
  }

  private forget(entry: Entry): void {
    clearTimeout(entry.expiry);
    if (this.entries.get(entry.key) === entry) this.entries.delete(entry.key);
  }

  private end(entry: Entry): Promise<void> {
    this.forget(entry);
    const closing = entry.process.then((opened) => opened.close()).catch(() => {});
    const ended: Promise<void> = Promise.all([this.ending.get(entry.key), closing]).then(() => {
      if (this.ending.get(entry.key) === ended) this.ending.delete(entry.key);
    });
    this.ending.set(entry.key, ended);
    return ended;
  }
}

function identify({ driver, ...launch }: Launch): string {
  return JSON.stringify([driver.id, launch]);
}
