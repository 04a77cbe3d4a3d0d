import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TurnEvent } from '../../src/protocol/events.ts';
import { codeOf } from '../../src/protocol/failure.ts';
import { type Job, promptOf } from '../kit/fake-worker.ts';
import { follow, type Viewer } from '../kit/fault-viewer.ts';
import type { ApiClient } from '../kit/stack-api.ts';
import { seeded } from './random.ts';

/** A turn that takes longer than this is stuck, and its agent gets no more. */
const PATIENCE_MS = 90_000;
const TURNS_PER_CONVERSATION = 12;

export interface Load {
  api: ApiClient;
  seed: number;
  turns: number;
  /** Filled in as they are made. */
  posts: { job: Job; viewers: Viewer[] }[];
  signal: AbortSignal;
  /** Called before a job is posted. */
  prepare(job: Job): void;
  tokenSeen(): void;
}

/** One person, who talks to one agent until the run has had its turns. */
export async function converse(load: Load, agent: string): Promise<void> {
  const { api, posts } = load;
  let conversation: string | undefined;
  for (let count = 1; posts.length < load.turns && !load.signal.aborted; count++) {
    const id = posts.length;
    const random = seeded(load.seed, `job ${id}`);
    const job = { id, tokens: 2 * random(1, 16), gap: random(0, 25), call: random(0, 2) === 0 };
    const viewers: Viewer[] = [];
    posts.push({ job, viewers });
    load.prepare(job);

    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), PATIENCE_MS).unref();
    const { signal } = late;
    const react = (event: TurnEvent): void => {
      if (event.type === 'text') load.tokenSeen();
      if (event.type !== 'ask') return;
      void persist(() => api.call('POST /inbox/:id/answer', { id: event.item, body: { decision: 'allow' } }), signal);
    };
    const request = { body: { agent, text: promptOf(job), conversation }, idempotencyKey: `chaos-post-${id}` };
    const talk = async (): Promise<void> => {
      const asked = await persist(() => api.call('POST /ask', request), signal);
      if (!asked) return;
      conversation = count % TURNS_PER_CONVERSATION ? asked.conversation : undefined;
      viewers.push(follow(api, asked.turn, signal, react));
      await sleep(random(0, 100));
      viewers.push(follow(api, asked.turn, signal));
      await Promise.all(viewers.map(({ finished }) => finished));
    };
    await Promise.race([talk(), once(signal, 'abort')]);
    clearTimeout(timer);
    if (signal.aborted) return;
  }
}

async function persist<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  while (!signal.aborted) {
    try {
      return await attempt();
    } catch (error) {
      if (codeOf(error) === 'settled') return undefined;
      await sleep(50);
    }
  }
  return undefined;
}
