import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import type { Answer } from '../../protocol/events.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { asQuestion, isPeerQuestion } from '../../protocol/peer-words.ts';
import type { InboxItem } from '../../protocol/views.ts';
import { type JsonFlag, jsonOption, shareExamples } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { chosenText, describePeerQuestion, describeRequest, howToAnswer } from '../inbox-text.ts';
import { oneLine, report } from '../output.ts';

export function define(command: Command): void {
  command.description('see and answer the approvals and questions that wait for you');
  command
    .command('list', { isDefault: true })
    .description('show what waits (the default)')
    .addOption(jsonOption('print {items, questions}'))
    .action(list);
  command
    .command('allow')
    .description('allow a call')
    .argument('<ID>')
    .option('--conversation', 'and the same again in this conversation, for this requester')
    .addOption(jsonOption('print the settled item'))
    .action((id: string, options: JsonFlag & { conversation?: true }) =>
      settle(id, options, () => ({ decision: 'allow', scope: options.conversation ? 'conversation' : 'once' })),
    );
  command
    .command('deny')
    .description('deny a call')
    .argument('<ID>')
    .option('--note <TEXT>', 'tell the agent why, or what to do instead')
    .addOption(jsonOption('print the settled item'))
    .action((id: string, options: JsonFlag & { note?: string }) =>
      settle(id, options, () => ({ decision: 'deny', note: options.note })),
    );
  command
    .command('answer')
    .description('answer a question')
    .argument('<ID>')
    .argument('<TEXT>', "your answer, or an option's number")
    .addOption(jsonOption('print the settled item'))
    .action((id: string, text: string, options: JsonFlag) =>
      isPeerQuestion(id)
        ? answerSession(id, text, options)
        : settle(id, options, (item) => ({ text: item.kind === 'question' ? chosenText(item, text.trim()) : text })),
    );
  shareExamples(
    command,
    'gangway inbox',
    'gangway inbox list --json',
    'gangway inbox allow ID',
    'gangway inbox deny ID --note "Use a branch"',
    'gangway inbox answer ID 2',
  );
}

async function list(options: JsonFlag): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const [{ items }, { questions }] = await Promise.all([
    call('GET /inbox', {}),
    call('GET /peer-questions', {}).catch((error) => {
      // A hub that is older than this CLI has no such call.
      if (codeOf(error) === 'not_found') return { questions: [] };
      throw error;
    }),
  ]);
  const expiry = (at: number) => `expires in ${Math.ceil((at - Date.now()) / 60_000)} min.`;
  const texts = [
    ...items.map(
      (item) =>
        `${describeRequest(item.agent.name, item)}\n  For ${oneLine(item.requester.name)}; ${expiry(item.expiresAt)}\n${howToAnswer(item.id, item)}`,
    ),
    ...questions.map(
      (asked) =>
        `${describePeerQuestion(asked)}\n  On ${oneLine(asked.peer.device.name)}; ${expiry(asked.expiresAt)}\n${howToAnswer(asked.id, asQuestion(asked))}`,
    ),
  ];
  report(options, { items, questions }, texts.join('\n\n') || 'Nothing is waiting for you.');
}

async function answerSession(id: string, typed: string, options: JsonFlag): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const asked = await call('POST /peer-questions/:id/wait', { id, body: {} });
  const text = chosenText(asQuestion(asked), typed.trim());
  const question = await call('POST /peer-questions/:id/answer', { id, body: { text } });
  report(options, question, `${id} is ${question.state}.`);
}

async function settle(id: string, options: JsonFlag, answerTo: (item: InboxItem) => Answer): Promise<void> {
  if (isPeerQuestion(id))
    throw new Failure('invalid_request', `${id} is a question. Run \`gangway inbox answer ${id} TEXT\`.`);
  const { call } = await connectHub(findHome(process.env));
  const item = await call('POST /inbox/:id/answer', { id, body: answerTo(await call('GET /inbox/:id', { id })) });
  report(options, item, `${item.id} is ${item.state}.`);
}
