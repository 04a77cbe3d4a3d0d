import { setTimeout as sleep } from 'node:timers/promises';
import type { FaultProxy } from '../kit/fault-proxy.ts';
import type { FaultRig } from '../kit/fault-rig.ts';
import type { Postgres } from '../kit/postgres.ts';
import { killAll } from '../kit/stack-process.ts';
import type { Random } from './random.ts';

/** Longer than PostgreSQL bears a silent replica, so the others take it for dead. */
const FROZEN_MS = 17_000;

export interface Scene {
  rig: FaultRig;
  /** Between the hub and those who post and watch. */
  front: FaultProxy;
  postgres?: Postgres;
  random: Random;
}

type Faults = Record<string, (scene: Scene) => Promise<void>>;

const ANY_HUB = {
  async 'hub killed'({ rig: { pair }, random }) {
    await Promise.all(pair.hubs.map((hub) => hub.end('SIGKILL')));
    await sleep(random(0, 800));
    await Promise.all(pair.hubs.map((hub) => hub.start()));
  },
  async 'device killed'({ rig: { pair }, random }) {
    await pair.device.end('SIGKILL');
    await sleep(random(0, 300));
    await pair.device.start();
  },
  async 'both killed'({ rig: { pair } }) {
    await Promise.all([...pair.hubs, pair.device].map((one) => one.end('SIGKILL')));
    await Promise.all([...pair.hubs, pair.device].map((one) => one.start()));
  },
  async 'harness killed'({ rig, random }) {
    const workers = rig.workers();
    killAll(workers.splice(random(0, 999) % workers.length, 1));
  },
  async 'link cut'({ rig: { link }, random }) {
    link.refusing = true;
    link.cut();
    await sleep(random(0, 500));
    link.refusing = false;
  },
  // The device is told in the end, as by a router that has forgotten the connection. The hub never is.
  async 'link silent'({ rig: { link }, random }) {
    link.silence(random(0, 1) ? 'up' : 'down', random(0, 2_000));
    await sleep(random(100, 800));
    link.cut('client');
  },
  async 'answers lost'({ front, random }) {
    front.silence('down', random(0, 300));
    await sleep(random(100, 500));
    front.cut();
  },
  'hub paused': (scene) => pause(anyHub(scene).pid, scene.random(100, 800)),
  'device paused': ({ rig, random }) => pause(rig.pair.device.pid, random(100, 800)),
} satisfies Faults;

const REPLICAS = {
  async 'replica killed'(scene) {
    const hub = anyHub(scene);
    await hub.end('SIGKILL');
    await sleep(scene.random(0, 1_500));
    await hub.start();
  },
  'PostgreSQL restarted': (scene) => restartPostgres(scene, 'fast'),
  'PostgreSQL crashed': (scene) => restartPostgres(scene, 'crash'),
  async 'rolling restart'({ rig: { pair } }) {
    for (const hub of pair.hubs) {
      await hub.end();
      await hub.start();
    }
  },
  'replica frozen': (scene) => pause(anyHub(scene).pid, FROZEN_MS),
} satisfies Faults;

/** Each one has healed by the time it resolves. */
export const FAULTS = { ...ANY_HUB, ...REPLICAS };

export type Fault = keyof typeof FAULTS;

export const faultsFor = (replicas?: number) => Object.keys(replicas ? FAULTS : ANY_HUB) as Fault[];

/** Every fault once in a random order, and so on for ever: a short run meets them all. */
export function* faultOrder(faults: Fault[], random: Random): Generator<Fault> {
  for (;;) {
    const left = [...faults];
    while (left.length > 0) yield* left.splice(random(0, left.length - 1), 1);
  }
}

function anyHub({ rig: { pair }, random }: Scene) {
  return pair.hubs[random(0, pair.hubs.length - 1)] ?? pair.hub;
}

async function restartPostgres({ postgres, random }: Scene, how: 'fast' | 'crash'): Promise<void> {
  await postgres?.stop(how);
  await sleep(random(0, 800));
  await postgres?.start();
}

async function pause(pid: number, ms: number): Promise<void> {
  process.kill(pid, 'SIGSTOP');
  await sleep(ms);
  process.kill(pid, 'SIGCONT');
}
