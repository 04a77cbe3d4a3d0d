import type { InboxRequest, Question } from '../protocol/events.ts';
import { asQuestion } from '../protocol/peer-words.ts';
import type { PeerQuestion } from '../protocol/peers.ts';
import { oneLine } from './output.ts';

/** All that a person needs in order to answer. Every line of the agent's is indented, so none can pass for ours. */
export function describeRequest(agent: string, request: InboxRequest): string {
  if (request.kind === 'question') return describeQuestion(`@${agent}`, request);
  const input = Object.entries(request.input).map(([name, value]) => `${oneLine(name)}: ${JSON.stringify(value)}`);
  return [
    `@${agent} asks to use ${oneLine(request.tool)}:`,
    ...input,
    `Why: ${oneLine(request.why)}`,
    `If allowed for the conversation: ${oneLine(request.covers)}`,
  ].join('\n  ');
}

export function describePeerQuestion(asked: PeerQuestion): string {
  return describeQuestion(`Your session ${asked.peer.name}`, asQuestion(asked));
}

function describeQuestion(asker: string, { question, options }: Question): string {
  const choices = options.map(({ label, description, recommended }, index) =>
    oneLine(`${index + 1}. ${label}${recommended ? ' (recommended)' : ''}${description && `: ${description}`}`),
  );
  return [`${asker} asks:`, ...question.split('\n'), ...choices].join('\n  ');
}

export function howToAnswer(id: string, request: InboxRequest): string {
  if (request.kind === 'question') return `Answer in the app, or run: gangway inbox answer ${id} TEXT`;
  return `Answer in the app, or run: gangway inbox allow ${id} (or deny)`;
}

/** What was typed, with option numbers such as "2" or "1, 3" turned into their labels. */
export function chosenText(question: Question, typed: string): string {
  if (question.options.some(({ label }) => label === typed)) return typed;
  const numbers = question.multiple ? typed.split(/[\s,]+/) : [typed];
  const labels = numbers.map((word) => (/^\d+$/.test(word) ? question.options[Number(word) - 1]?.label : undefined));
  return labels.every((label) => label !== undefined) ? labels.join(', ') : typed;
}
