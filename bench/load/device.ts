import { pino } from 'pino';
import { Link } from '../../src/device/link.ts';
import type { DeviceEvent, Numbered } from '../../src/protocol/events.ts';
import { factsOf, KNOWN_HARNESSES } from '../../src/protocol/harnesses.ts';
import type { Lane } from '../../src/protocol/lanes.ts';
import type { DeviceState, HubFrame, Run } from '../../src/protocol/link.ts';

const log = pino({ level: 'silent' });
const USAGE = { inputTokens: 1_200, cachedTokens: 800, outputTokens: 20, costUsd: 0.002 };

/** The prompt of a turn that streams until it is told to end. Any other is answered at once. */
export const STREAM = 'Stream';

const LANES = KNOWN_HARNESSES.map((harness, index): Lane => {
  const { label, providers, tested } = factsOf(harness);
  const found = index < 2;
  const models = Array.from({ length: found ? 6 : 0 }, (_, n) => ({
    id: `${harness}-model-${n}`,
    label: `Model ${n}`,
  }));
  return {
    ...{
      harness,
      label,
      providers,
      tested,
      found,
      models,
      enabled: true,
      loggedIn: found,
      until: null,
      exposure: null,
    },
    state: found ? 'online' : 'offline',
    version: found ? '2.1.0' : null,
    source: found ? 'own' : null,
    fuel: 'local',
    quotas: found ? [{ name: '5 hours', usedPercent: 12, resetsAt: Date.now() }] : [],
    problem: found ? null : { message: `${label} is not installed.`, command: `gangway harness install ${harness}` },
  };
});

const STATE: DeviceState = {
  ...{ platform: 'linux x64', version: '0.0.0', slots: 4, draining: false, lanes: LANES, sandboxProblem: null },
  ceiling: {
    folders: ['/home/someone/code'],
    mode: 'coding',
    requesters: 'anyone',
    requestersMayAnswer: false,
    secrets: [],
  },
  ...{ problems: {}, holds: {}, cautions: {} },
};

/** The product's own link, with its heartbeat and its retries, and no harness behind it. */
export class LightDevice {
  /** The hub has told it of its agents on this connection. */
  ready = false;
  /** Short turns that the hub has stored as ended. */
  finished = 0;
  /** How many more short turns it answers. Further ones keep their slots. */
  allowance = Infinity;
  stream?: { run: Run; seq: number };
  private readonly ending = new Set<string>();
  private readonly link: Link;

  constructor(url: string, token: string) {
    const closed = (): void => {
      this.ready = false;
    };
    const listener = { opened: () => this.report(), received: (frame: HubFrame) => this.receive(frame), closed };
    this.link = new Link({ url, token }, { ...listener, receivedBytes() {}, revoked() {} }, log);
    this.link.connect();
  }

  report(): void {
    this.link.send({ type: 'state', state: STATE });
  }

  /** A token that says when it was sent. */
  sendToken(): void {
    if (this.stream)
      this.emit(this.stream.run, ++this.stream.seq, { type: 'text', text: `${performance.now().toFixed(2)} ` });
  }

  endStream(): void {
    if (this.stream) this.emit(this.stream.run, ++this.stream.seq, { type: 'end', status: 'done', usage: USAGE });
    this.stream = undefined;
  }

  close(): Promise<void> {
    return this.link.close();
  }

  private receive(frame: HubFrame): void {
    if (frame.type === 'agents') this.ready = true;
    if (frame.type === 'release' && this.ending.delete(frame.turn)) this.finished++;
    if (frame.type !== 'run') return;
    this.emit(frame, 1, { type: 'start', harness: 'claude-code' });
    if (frame.prompt.text === STREAM) this.stream = { run: frame, seq: 1 };
    else if (this.allowance-- > 0) {
      this.ending.add(frame.turn);
      this.emit(frame, 2, { type: 'text', text: 'The build passes, and nothing else has changed since yesterday.' });
      this.emit(frame, 3, { type: 'end', status: 'done', usage: USAGE });
    }
  }

  private emit({ turn, epoch }: Run, seq: Numbered['seq'], event: DeviceEvent): void {
    this.link.send({ type: 'events', turn, epoch, events: [{ seq, event }] });
  }
}
