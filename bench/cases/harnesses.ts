import { factsOf } from '../../src/protocol/harnesses.ts';
import { startStack } from '../../test/kit/stack.ts';
import { codex } from '../../test/kit/subjects/codex.ts';
import { gemini } from '../../test/kit/subjects/gemini.ts';
import { opencode } from '../../test/kit/subjects/opencode.ts';
import type { Subject } from '../../test/kit/subjects/subject.ts';
import { coldStart } from '../bare-harnesses.ts';
import { firstToken, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { interleave, median, settle } from '../sampling.ts';
import { AGENT, succeed } from '../with-stack.ts';

export async function measure(): Promise<Figure[]> {
  return [await warmStart(codex, 0.4), await warmStart(opencode, 0.1), await warmStart(gemini, 0.1)];
}

async function warmStart(subject: Subject, times: number): Promise<Figure> {
  const stack = await startStack({ subjects: [subject] });
  try {
    const folder = stack.folder();
    await succeed(stack.cli(['agent', 'add', AGENT, '--harness', subject.id, '--mode', 'coding', '--cwd', folder]));
    const rested = (measure: () => Promise<number>) => () => settle(stack.processes).then(measure);
    const { bare, warm } = await interleave(7, {
      bare: rested(() => coldStart(subject.id, stack, folder)),
      warm: rested(() => firstToken(gangwayConversation(stack, AGENT))),
    });
    return {
      name: `New conversation on ${factsOf(subject.id).label}, first token`,
      unit: 'ms',
      value: median(warm),
      reference: { name: 'bare, cold', value: median(bare) },
      target: { times },
    };
  } finally {
    await stack.close();
  }
}
