import { type Pair, startPair } from '../../test/kit/pair.ts';
import type { Stack } from '../../test/kit/stack.ts';
import { openTerminal, viewTerminal } from '../../test/kit/terminal.ts';
import { firstToken, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { interleave, median, peakMb, settle, totalMb } from '../sampling.ts';
import { bareShell, echo, flood, run, type Shell, writeFlood } from '../shells.ts';
import { AGENT, succeed, withStack } from '../with-stack.ts';

type Hub = Stack | Pair;

async function measureOn(hub: Hub, folder: string, pids: number[], name: string): Promise<Figure[]> {
  writeFlood(folder);
  const conversation = gangwayConversation(hub, AGENT);
  await firstToken(conversation);
  const ours = await viewTerminal(hub, await openTerminal(hub, AGENT), { keep: false });
  const bare = bareShell(hub, folder);
  for (const shell of [ours, bare]) await run(shell, 'true');
  await settle(hub.processes);
  const keys = await interleave(500, { ours: () => echo(ours), bare: () => echo(bare) });

  const before = totalMb(pids);
  const flooding = interleave(9, { ours: () => flood(ours), bare: () => flood(bare) });
  const [floods, peak] = await Promise.all([flooding, peakMb(pids, flooding)]);

  async function replyBeside(shell: Shell): Promise<number> {
    const flooding = flood(shell);
    const time = await firstToken(conversation);
    await flooding;
    return time;
  }
  const replies = await interleave(7, { ours: () => replyBeside(ours), bare: () => replyBeside(bare) });
  bare.close();
  ours.socket.close();
  if (ours.frames.filter(({ type }) => type === 'at').length > 1) throw new Error('Output was skipped.');

  const beside = (samples: Record<'ours' | 'bare', number[]>, reference = 'bare PTY') => ({
    unit: 'ms' as const,
    value: median(samples.ours),
    reference: { name: reference, value: median(samples.bare) },
  });
  return [
    { name: `Terminal, ${name}: echo of a key`, ...beside(keys), target: { atMost: 1.3 } },
    { name: '50 MB of output', ...beside(floods), target: { times: 1.2 } },
    { name: 'Growth of memory over ten such floods', unit: 'MB', value: peak - before, target: { atMost: 50 } },
    { name: 'Follow-up during a flood', ...beside(replies, "during a bare PTY's") },
  ];
}

export async function measure(): Promise<Figure[]> {
  const together = await withStack((stack, folder) => measureOn(stack, folder, [stack.pid], '`up`'));
  const pair = await startPair();
  try {
    const folder = pair.folder();
    await succeed(pair.cli(['allow', folder]));
    await succeed(pair.hubCli(['agent', 'add', AGENT, '--mode', 'coding', '--cwd', folder, '--device', 'laptop']));
    return [...together, ...(await measureOn(pair, folder, [pair.hub.pid, pair.device.pid], 'hub and device apart'))];
  } finally {
    await pair.close();
  }
}
