import { digest, newId, newToken } from '../../src/home/tokens.ts';
import type { DeviceEvent } from '../../src/protocol/events.ts';
import { HEAD } from '../../test/kit/simulated-device.ts';
import type { Stage } from './stage.ts';

const REQUESTS = {
  approval: { kind: 'approval', tool: 'Bash', title: 'x', input: {}, why: '', covers: '', requesterMayAnswer: false },
  question: { kind: 'question', question: 'x', options: [], multiple: false },
} satisfies Record<string, Extract<DeviceEvent, { type: 'ask' }>['request']>;

export function joining(token = newToken('device')) {
  return { label: 'new', platform: 'linux', slots: 1, tokenHash: digest(token) };
}

/** Has the device send these as a turn's first events. */
async function play({ device }: Stage, turn: string, ...events: DeviceEvent[]): Promise<string> {
  device.emit(await device.next('run', (run) => run.turn === turn), 1, ...events);
  await device.next('ack', (ack) => ack.turn === turn && ack.seq === events.length);
  return turn;
}

/** Each makes a new thing, in the state that some call needs, and gives its id. */
export function preparations(stage: Stage) {
  const { call } = stage.people.author;
  const ask = async () => (await call('POST /ask', { body: { agent: 'ada', text: 'x' } })).turn;
  return {
    join: async (token?: string) => (await call('POST /joins', { body: joining(token) })).code,
    stoppedTurn: async () => play(stage, await ask(), { type: 'end', status: 'stopped' }),
    async openItem(kind: keyof typeof REQUESTS) {
      const item = newId('inb');
      await play(stage, await ask(), { type: 'ask', item, request: REQUESTS[kind], timeoutMs: 600_000 });
      return item;
    },
  };
}

/** A new task that awaits review. */
export async function finishedTask(stage: Stage): Promise<string> {
  const body = { agent: 'ada', text: 'x', room: stage.ids.room };
  const { task, turn } = await stage.people.author.call('POST /tasks', { body });
  const attempt = { branch: task, base: 'main', head: HEAD, commits: 1, checks: [], verified: false };
  await play(stage, turn, { type: 'attempt', ...attempt }, { type: 'end', status: 'done' });
  return task;
}
