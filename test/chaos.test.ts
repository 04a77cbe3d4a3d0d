import { expect, test } from 'vitest';
import { type ChaosOptions, runChaos } from './chaos/chaos.ts';
import { type Evidence, violationsOf } from './chaos/verdict.ts';

test.runIf(process.platform === 'linux').for<[string, Omit<ChaosOptions, 'seed' | 'signal'>]>([
  ['random kills and cuts', { turns: 70 }],
  [
    "the faults of a hub's replicas and of PostgreSQL",
    { turns: 6, replicas: 2, only: ['replica killed', 'PostgreSQL crashed', 'rolling restart'] },
  ],
])(
  'no turn is lost, doubled or stuck, and no process is left, through %s',
  { timeout: 150_000 },
  async ([, options]) => {
    const { evidence, processesLeft } = await runChaos({ ...options, seed: 1, signal: AbortSignal.timeout(30_000) });
    const judged = evidence.map((one) => ({ ...one, violations: violationsOf(one) }));
    expect(judged.filter(({ violations }) => violations.length > 0)).toEqual([]);
    expect(processesLeft).toBe(0);
    expect(evidence.some(({ turns }) => turns[0]?.status === 'done')).toBe(true);
  },
);

const WHOLE = '7.0 7.1 ';
const turn = (reply = WHOLE, status: 'done' | 'interrupted' | 'running' = 'done') => ({ status, reason: null, reply });
const saw = (text: string, ended = true) => ({ viewers: [{ text, ended }] });

test.for<[string, Partial<Evidence>, string | undefined]>([
  ['a whole reply', saw(WHOLE), undefined],
  ['an interrupted reply that keeps its start', { turns: [turn('7.0 7.', 'interrupted')], effects: 0 }, undefined],
  ['a post with no turn', { turns: [] }, 'lost'],
  ['a reply that is done but short', { turns: [turn('7.0 ')] }, 'lost'],
  ['an interrupted reply with a hole', { turns: [turn('7.1 ', 'interrupted')] }, 'lost'],
  ['text that was shown and not kept', { turns: [turn('7.0 ', 'interrupted')], ...saw(WHOLE) }, 'lost'],
  ['a viewer that missed text', saw('7.0 '), 'lost'],
  ['a command that never ran', { effects: 0 }, 'lost'],
  ['a post with two turns', { turns: [turn(), turn()] }, 'doubled'],
  ['a reply that starts again', { turns: [turn(`7.0 ${WHOLE}`)] }, 'doubled'],
  ['a token shown twice', saw(`7.0 ${WHOLE}`), 'doubled'],
  ['a command that ran twice', { effects: 2 }, 'doubled'],
  ['a turn that never ends', { turns: [turn('', 'running')] }, 'stuck'],
  ['a viewer that never gets the end', saw(WHOLE, false), 'stuck'],
])('the chaos run judges %s', ([, change, kind]) => {
  const sound = { job: { id: 7, tokens: 2, call: true }, turns: [turn()], viewers: [], effects: 1 };
  expect(violationsOf({ ...sound, ...change })[0]?.kind).toBe(kind);
});
