import { setTimeout as sleep } from 'node:timers/promises';
import { startFaultProxy } from '../kit/fault-proxy.ts';
import { startFaultRig } from '../kit/fault-rig.ts';
import { type Postgres, startPostgres } from '../kit/postgres.ts';
import { apiClient } from '../kit/stack-api.ts';
import { gather, scriptHubTool } from './evidence.ts';
import { FAULTS, type Fault, faultOrder, faultsFor } from './faults.ts';
import { converse, type Load } from './load.ts';
import { seeded } from './random.ts';
import type { Evidence } from './verdict.ts';

const AGENTS = ['ada', 'bob', 'cy', 'dee', 'careful-eve', 'careful-flo'];

export interface ChaosOptions {
  turns: number;
  seed: number;
  real?: boolean;
  /** So many hub processes on PostgreSQL, behind nginx. */
  replicas?: number;
  /** Just these faults, in this order. Posts go on until the last is over, and `turns` more follow. */
  only?: Fault[];
  /** Once it aborts, no more is posted. */
  signal: AbortSignal;
}

export interface Outcome {
  evidence: Evidence[];
  faults: Fault[];
  /** Milliseconds from each return of a killed hub to the first token seen with the device linked again. */
  returns: number[];
  processesLeft: number;
}

export async function runChaos(options: ChaosOptions): Promise<Outcome> {
  const postgres = options.replicas ? await startPostgres({ durable: true }) : undefined;
  return runOn(postgres, options).finally(() => postgres?.close());
}

async function runOn(postgres: Postgres | undefined, options: ChaosOptions): Promise<Outcome> {
  const { turns, seed, real, replicas: count = 1, only, signal } = options;
  const replicas = postgres && { count, databaseUrl: postgres.url };
  const agents = real ? AGENTS.slice(0, 3) : AGENTS;
  const rig = await startFaultRig({ real, agents, replicas, config: { warm: { max: 2 * agents.length + 2 } } });
  const { pair, link } = rig;
  const front = await startFaultProxy(pair.url);
  const over = new AbortController();
  try {
    const faults: Fault[] = [];
    const returns: number[] = [];
    let tokens = { at: 0, links: 0 };
    const load: Load = {
      api: apiClient(front.url, pair.token),
      seed,
      turns: only ? Infinity : turns,
      posts: [],
      signal: AbortSignal.any([signal, over.signal]),
      prepare: (job) => real && job.call && job.id % 2 === 1 && scriptHubTool(pair.model, job),
      tokenSeen() {
        if (tokens.links < link.links) tokens = { at: performance.now(), links: link.links };
      },
    };
    const talking = Promise.all(agents.map((agent) => converse(load, agent))).finally(() => over.abort());

    const random = seeded(seed, 'faults');
    for (const fault of only ?? faultOrder(faultsFor(options.replicas), random)) {
      // Counted in posts, so that a slow computer meets as many faults as a fast one. Some come during a recovery.
      const due = load.posts.length + Math.max(0, random(-4, 16));
      await until(() => load.posts.length >= due || load.signal.aborted);
      await sleep(random(0, 200));
      if (load.signal.aborted) break;
      const { links } = link;
      faults.push(fault);
      await FAULTS[fault]({ rig, front, postgres, random });
      if (fault !== 'hub killed') continue;
      const back = performance.now();
      await until(() => tokens.links > links || load.signal.aborted);
      if (!load.signal.aborted)
        returns.push(Math.max(0, (tokens.links > links ? tokens.at : performance.now()) - back));
    }
    if (only) load.turns = load.posts.length + turns;
    await talking;

    await pair.device.end();
    await Promise.all(pair.hubs.map((hub) => hub.end()));
    await until(() => pair.processes().length === 0);
    return { evidence: await gather(rig, load, postgres), faults, returns, processesLeft: pair.processes().length };
  } finally {
    over.abort();
    await front.close();
    await rig.close();
  }
}

/** Gives up after ten seconds. */
async function until(condition: () => boolean): Promise<void> {
  for (let tries = 0; tries < 500 && !condition(); tries++) await sleep(20);
}
