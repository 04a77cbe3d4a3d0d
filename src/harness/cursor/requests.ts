import { callOf } from '../call.ts';
import type { Host } from '../driver.ts';
import { type Fields, listOf, textOf } from '../fields.ts';
import { questionOf } from '../question.ts';
import type { Turn } from '../turn.ts';

const PLAN_SHOWN = 'The plan has been posted in the conversation. End your turn: any answer comes as a new message.';

/** Cursor waits for the answer to each of these. */
export function answer(method: string, params: Fields, turn: Turn, host: Host): Promise<object> | undefined {
  if (method === 'cursor/ask_question') return ask(params, turn, host).then((outcome) => ({ outcome }));
  if (method !== 'cursor/create_plan') return undefined;
  turn.say(textOf(params.plan), params.toolCallId);
  // Nobody has agreed to it yet.
  return Promise.resolve({ outcome: { outcome: 'rejected', reason: PLAN_SHOWN } });
}

async function ask({ toolCallId, title, questions }: Fields, turn: Turn, host: Host): Promise<object> {
  const call = callOf(textOf(toolCallId), 'AskUserQuestion', { questions }, [{ kind: 'internal' }, textOf(title)]);
  const verdict = await host.permit(call, turn.over);
  if (!verdict.allow) return { outcome: 'skipped', reason: verdict.message };

  const answers: { questionId: unknown; selectedOptionIds: unknown[] }[] = [];
  const words: string[] = [];
  for (const { id, prompt, options, allowMultiple } of listOf(questions)) {
    const question = questionOf({ question: prompt, options, multiple: allowMultiple });
    const said = await host.ask(question, turn.over);
    if (turn.over.aborted) return { outcome: 'cancelled' };
    words.push(`${question.question} ${said ?? 'Nobody answered.'}`);
    const chosen = listOf(options)[question.options.findIndex(({ label }) => label === said)];
    if (chosen) answers.push({ questionId: id, selectedOptionIds: [chosen.id] });
  }
  // An answer holds only the ids of options. Anything else reaches the model as a reason.
  if (answers.length === words.length) return { outcome: 'answered', answers };
  return { outcome: 'skipped', reason: `The answers, in words:\n${words.join('\n')}` };
}
