import { once } from 'node:events';
import { WebSocket } from 'ws';
import type { Ceiling } from '../../src/protocol/agent.ts';
import type { DeviceEvent } from '../../src/protocol/events.ts';
import {
  type DeviceFrame,
  type DeviceState,
  HubFrame,
  PAIRING_HEADER,
  PROTOCOL_HEADER,
  PROTOCOL_VERSION,
  RELAYS,
} from '../../src/protocol/link.ts';

const CEILING: Ceiling = { folders: [], mode: 'coding', requesters: 'anyone', requestersMayAnswer: false, secrets: [] };

export const HEAD = 'a'.repeat(40);
/** A test may add the answers to further relays. */
export const ANSWERS: Record<string, object> = {
  repository: { problem: null },
  changes: {
    head: HEAD,
    commits: [],
    files: [],
    more: false,
    outputs: [],
    remote: null,
    mustPush: false,
    worktree: null,
  },
  terminals: { problem: null, terminals: [] },
  openTerminal: { id: crypto.randomUUID(), title: '', folder: '', running: true, startedAt: 0 },
  sessions: { sessions: [], next: null, indexing: null, problems: [] },
  session: {
    session: {
      key: 'codex:1',
      harness: 'codex',
      title: '',
      folder: null,
      startedAt: 0,
      updatedAt: 0,
      parent: null,
      children: 0,
    },
    ...{ family: [], resume: null, items: [], before: null, after: '0', more: false, reset: false },
  },
  searchHistory: { hits: [], more: false, indexing: null },
  diff: { patches: [] },
  land: { detail: 'Done.', conflicts: [] },
};

type FrameOf<T> = Extract<HubFrame, { type: T }>;

/** One connection on the real link, with no harness behind it: the test says which events it sends. */
export async function connectDevice(
  { url, token, code }: { url: string; token: string; code?: string },
  slots: number,
) {
  const socket = new WebSocket(`${url}/api/v1/link`, {
    headers: {
      authorization: `Bearer ${token}`,
      [PROTOCOL_HEADER]: String(PROTOCOL_VERSION),
      ...(code && { [PAIRING_HEADER]: code }),
    },
  });
  const unread: HubFrame[] = [];
  const send = (frame: DeviceFrame) => socket.send(JSON.stringify(frame));
  socket.on('message', (data) => {
    const frame = HubFrame.parse(JSON.parse(String(data)));
    if (frame.type === 'relay') send({ type: 'relayed', id: frame.id, result: answerTo(frame) });
    else unread.push(frame);
  });
  await once(socket, 'open');
  const usual: DeviceState = {
    ...{ platform: 'test', version: '0', slots, draining: false, lanes: [], ceiling: CEILING, sandboxProblem: null },
    ...{ problems: {}, holds: {}, cautions: {} },
  };
  const report = (changes: Partial<DeviceState> = {}) => send({ type: 'state', state: { ...usual, ...changes } });
  report();

  /** Takes the first such frame that has not been taken yet, waiting for it if need be. */
  async function next<T extends HubFrame['type']>(type: T, test: (frame: FrameOf<T>) => unknown = () => true) {
    for (;;) {
      const index = unread.findIndex((frame) => frame.type === type && test(frame as FrameOf<T>));
      if (index >= 0) return unread.splice(index, 1)[0] as FrameOf<T>;
      await once(socket, 'message');
    }
  }

  return {
    socket,
    unread,
    next,
    report,
    welcome: await next('welcome'),
    /** Sends events numbered from `first`. */
    emit({ turn, epoch }: { turn: string; epoch: number }, first: number, ...events: DeviceEvent[]) {
      send({ type: 'events', turn, epoch, events: events.map((event, index) => ({ seq: first + index, event })) });
    },
    cut: () => socket.terminate(),
  };
}

function answerTo({ name, input }: FrameOf<'relay'>) {
  if (name === 'check') return check(input);
  if (name === 'fates') return { fates: RELAYS.fates.input.parse(input).attempts.map(() => 'open') };
  return ANSWERS[name] ?? {};
}

function check(input: unknown) {
  const { mode, cwd } = RELAYS.check.input.parse(input).agent;
  return {
    problem: mode === 'coding' && !cwd ? { code: 'folder_missing', message: 'No folder.' } : null,
    cautions: [],
  };
}
