import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { homeAt } from '../../src/home/paths.ts';
import { freePort, startPostgres } from '../../test/kit/postgres.ts';
import { end, firstLine, gangwayCommand, type Running, run } from '../../test/kit/stack-process.ts';
import { residentMb } from '../sampling.ts';
import { Client } from './client.ts';
import { LightDevice } from './device.ts';
import { type Seat, Seeder } from './seed.ts';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const PATIENCE_MS = 60_000;
const MS_PER_TICK = 10;

export const scaled = (count: number): number => Math.max(1, Math.round(count * SCALE));
export const DEVICES = Math.max(20, scaled(2_000));
/** The seats after the connected ones. */
export const OFFLINE = scaled(200);

export async function until(what: string, isDone: () => boolean): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !isDone(); await delay(5)) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
  }
}

export interface Member {
  seat: Seat;
  device: LightDevice;
  /** On another replica than the device, where there is one. */
  client: Client;
}

/** The built hub in processes of its own, and the devices around it. */
export class Fleet {
  readonly members: Member[] = [];
  private hubs: Running[] = [];

  constructor(
    private readonly folder: string,
    private readonly ports: number[],
    private readonly databaseUrl?: string,
  ) {}

  async startHubs(): Promise<void> {
    const { folder, databaseUrl } = this;
    const shared = databaseUrl && {
      GANGWAY_DATABASE_URL: databaseUrl,
      GANGWAY_HUB_KEY: 'a key for the benchmark and nothing else',
    };
    this.hubs = this.ports.map((port, index) => {
      const env = { PATH: process.env.PATH, HOME: folder, GANGWAY_HOME: join(folder, String(index)), ...shared };
      return run([...gangwayCommand(), 'hub', '--port', String(port), '--json'], { env, cwd: folder });
    });
    await Promise.all(this.hubs.map(firstLine));
  }

  async stopHubs(signal: NodeJS.Signals): Promise<void> {
    await Promise.all(this.hubs.map((hub) => end(hub, signal)));
  }

  async connect(seats: Seat[]): Promise<void> {
    const urlOf = (index: number): string => `http://127.0.0.1:${this.ports[index % this.ports.length]}`;
    const clients = this.ports.map((_, index) => new Client(urlOf(index + 1)));
    for (const seat of seats) {
      const client = clients[seat.index % clients.length] as Client;
      this.members.push({ seat, client, device: new LightDevice(urlOf(seat.index), seat.deviceToken) });
    }
    await this.allReady();
  }

  allReady(): Promise<void> {
    return until('the devices to connect', () => this.members.every(({ device }) => device.ready));
  }

  pids(): number[] {
    return this.hubs.flatMap(({ child }) => child.pid ?? []);
  }

  /** Of the largest replica. */
  memoryMb(): number {
    return Math.max(...this.pids().map(residentMb));
  }

  /** Of all replicas, without PostgreSQL's own. Not a number where there is no /proc. */
  processorMs(): number {
    if (!existsSync('/proc/self')) return Number.NaN;
    const fields = this.pids().map(
      (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [],
    );
    return fields.reduce((sum, field) => sum + (Number(field[11]) + Number(field[12])) * MS_PER_TICK, 0);
  }

  async close(): Promise<void> {
    for (const { client } of this.members) client.close();
    await this.stopHubs('SIGKILL');
    await Promise.all(this.members.map(({ device }) => device.close()));
  }
}

/** On SQLite, unless a number of `replicas` is given. No device is connected yet. */
export async function withFleet<T>(
  replicas: number | undefined,
  measure: (fleet: Fleet, seats: Seat[], seeder: Seeder) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'gangway-load-'));
  const postgres = replicas ? await startPostgres({ durable: true }) : undefined;
  const fleet = new Fleet(folder, await Promise.all(Array.from({ length: replicas ?? 1 }, freePort)), postgres?.url);
  let seeder: Seeder | undefined;
  try {
    await fleet.startHubs();
    seeder = new Seeder(homeAt(join(folder, '0')).database, postgres?.url);
    return await measure(fleet, (await seeder.seats(DEVICES + OFFLINE)).slice(0, DEVICES), seeder);
  } finally {
    await fleet.close();
    await seeder?.close();
    await postgres?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
