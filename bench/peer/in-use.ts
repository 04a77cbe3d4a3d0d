import { setTimeout as delay } from 'node:timers/promises';
import { launchBrowser } from '../../test/kit/browser.ts';
import { openTerminal, viewTerminal } from '../../test/kit/terminal.ts';
import { bareConversation, type Conversation, firstToken, followUp, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { gangwayVisit, type Opening, open } from '../opening.ts';
import { interleave, peakMb, percentile, settle } from '../sampling.ts';
import { bareShell, echo, flood, run, writeFlood } from '../shells.ts';
import { tokenDelays } from '../stamps.ts';
import { AGENT } from '../with-stack.ts';
import { HapiSession } from './hapi-session.ts';
import { resident, row, type Sides } from './sides.ts';

const IDLE_MS = 5_000;

type Three<Side> = Record<'bare' | 'gangway' | 'hapi', Side>;

function inTurns<Side, Sample>(
  rounds: number,
  { bare, gangway, hapi }: Three<Side>,
  measure: (side: Side) => Promise<Sample>,
) {
  return interleave(rounds, { bare: () => measure(bare), gangway: () => measure(gangway), hapi: () => measure(hapi) });
}

export async function compareInUse(sides: Sides): Promise<Figure[]> {
  const { stack, folder, hapi } = sides;
  const theirFolder = hapi.scratch.folder();
  const makers = {
    bare: () => bareConversation(stack, folder),
    gangway: () => gangwayConversation(stack, AGENT),
    hapi: () => new HapiSession(hapi, theirFolder),
  };
  const live = { bare: makers.bare(), gangway: makers.gangway(), hapi: makers.hapi() };
  for (const conversation of Object.values(live)) await firstToken(conversation);
  await delay(IDLE_MS);
  const figures = [row('Idle, one conversation', 'MB', resident(sides), { atMost: 115 })];
  figures.push(...(await browsing(sides, live.gangway.id(), live.hapi)));

  await settle(sides.processes);
  figures.push(
    row('Follow-up, first token', 'ms', await inTurns<Conversation, number>(31, live, followUp), { over: 5 }),
  );
  const delays = await inTurns<Conversation, number[]>(2, live, (side) => tokenDelays(stack.model, side));
  const p95 = (side: keyof typeof delays) => [percentile(delays[side].flat(), 0.95)];
  const perToken = { bare: p95('bare'), gangway: p95('gangway'), hapi: p95('hapi') };
  const note = 'HAPI does not stream: its figure is the wait for the whole reply.';
  figures.push({ ...row('Model to client per token, p95', 'ms', perToken, { atMost: 3 }), note });
  await live.bare.close();

  for (const one of [folder, theirFolder]) writeFlood(one);
  figures.push(...(await terminals(sides, live.hapi)));
  await live.hapi.close();

  const fresh = await inTurns<() => Conversation, number>(5, makers, async (make) => {
    await settle(sides.processes);
    const start = performance.now();
    const conversation = make();
    return firstToken(conversation, start).finally(() => conversation.close());
  });
  return [...figures, row('New conversation, first token', 'ms', fresh, { times: 0.4 }, 'bare, cold')];
}

async function browsing({ stack }: Sides, conversation: string | undefined, session: HapiSession): Promise<Figure[]> {
  const browser = await launchBrowser();
  try {
    const visit = await gangwayVisit(browser, stack, conversation);
    const { gangway, hapi } = await interleave(5, {
      gangway: () => open(browser, visit),
      hapi: () => open(browser, session.visit, '.aui-md'),
    });
    const of = (key: keyof Opening) => ({ gangway: gangway.map((one) => one[key]), hapi: hapi.map((one) => one[key]) });
    return [
      row('Open a conversation in the browser', 'ms', of('ms'), { atMost: 400 }),
      row('Its JavaScript, as sent', 'KB', of('scriptKb'), { atMost: 250 }),
    ];
  } finally {
    await browser.close();
  }
}

async function terminals({ stack, folder, hapi, processes }: Sides, session: HapiSession): Promise<Figure[]> {
  const shells = {
    bare: bareShell(stack, folder),
    gangway: await viewTerminal(stack, await openTerminal(stack, AGENT), { keep: false }),
    hapi: await session.terminal(),
  };
  for (const shell of Object.values(shells)) await run(shell, 'true');
  await settle(processes);
  const keys = await inTurns(200, shells, echo);
  const pids = { gangway: [stack.pid], hapi: hapi.pids() };
  const flooding = inTurns(5, shells, flood);
  const peak = (side: keyof typeof pids) => peakMb(pids[side], flooding);
  const [floods, ours, theirs] = await Promise.all([flooding, peak('gangway'), peak('hapi')]);
  for (const shell of [shells.bare, shells.hapi, shells.gangway.socket]) shell.close();
  return [
    row('Terminal: echo of a key', 'ms', keys, { atMost: 1.3 }, 'bare PTY'),
    row('Terminal: 50 MB of output', 'ms', floods, { times: 1.2 }, 'bare PTY'),
    row('Peak memory over six such floods', 'MB', { gangway: [ours], hapi: [theirs] }),
  ];
}
