import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { TurnEvent } from '../../src/protocol/events.ts';
import { installFakeWorker, type Job, promptOf, scriptJobs } from './fake-worker.ts';
import { type FaultProxy, startFaultProxy } from './fault-proxy.ts';
import { follow } from './fault-viewer.ts';
import { type PairOptions, startPair } from './pair.ts';

export interface FaultOptions extends Pick<PairOptions, 'replicas'> {
  /** The real Claude Code in its sandbox, in place of the fake. */
  real?: boolean;
  /** Coding agents, each in a folder of its own. With the fake, the commands of one named `careful…` need approval. */
  agents?: string[];
  env?: NodeJS.ProcessEnv;
  config?: object;
}

export type FaultRig = Awaited<ReturnType<typeof startFaultRig>>;

/** A hub and a device in separate processes, with a fault proxy between them and agents that do jobs. */
export async function startFaultRig({ real, agents = ['worker'], env, config, replicas }: FaultOptions = {}) {
  const bin = mkdtempSync(join(tmpdir(), 'gangway-fake-'));
  installFakeWorker(bin);
  const PATH = [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  // The sandbox would hide the fake's script.
  const unconfined = agents.map((name) => [name, { sandbox: false, prompts: name.startsWith('careful') }]);
  let link!: FaultProxy;
  const pair = await startPair({
    replicas,
    env: { ...(!real && { PATH }), ...env },
    config: { slots: 8, keepAwake: false, agents: real ? {} : Object.fromEntries(unconfined), ...config },
    async via(hubUrl) {
      link = await startFaultProxy(hubUrl);
      return link.url;
    },
  });
  const closing = new AbortController();
  async function close(): Promise<void> {
    closing.abort();
    await link.close();
    await pair.close();
    rmSync(bin, { recursive: true, force: true });
  }

  const folders = agents.map(() => pair.folder());
  const [folder = ''] = folders;
  scriptJobs(pair.model, folder);
  try {
    for (const [n, name] of agents.entries()) {
      const { code, stderr } = await pair.cli(['allow', folders[n] ?? '']);
      if (code !== 0) throw new Error(stderr);
      await pair.call('POST /agents', { body: { name, mode: 'coding', cwd: folders[n] } });
    }
  } catch (error) {
    await close();
    throw error;
  }

  const view = (turn: string, seen?: (event: TurnEvent) => void) => follow(pair, turn, closing.signal, seen);
  return {
    pair,
    link,
    folders,
    /** The first agent's. */
    folder,
    view,
    /** Gives the first agent a job, and follows it. */
    async start(job: Job, conversation?: string) {
      const asked = await pair.call('POST /ask', {
        body: { agent: agents[0] ?? '', text: promptOf(job), conversation },
      });
      return Object.assign(view(asked.turn), asked, { job });
    },
    /** Harnesses, and what they started. */
    workers: () => pair.processes().filter((pid) => ![...pair.hubs, pair.device].some((one) => one.pid === pid)),
    close,
  };
}
