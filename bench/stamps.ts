import { setTimeout as delay } from 'node:timers/promises';
import type { ScriptedModel } from '../test/kit/model.ts';
import type { Conversation } from './conversations.ts';

const TOKENS = 100;
const APART_MS = 20;

/** The model and the client share this process, and so a clock. */
async function* stamps() {
  for (let sent = 0; sent < TOKENS; sent++) {
    await delay(APART_MS);
    yield `${performance.now().toFixed(3)} `;
  }
}

/** How long each token of a slow reply takes from the model to the client. */
export async function tokenDelays(model: ScriptedModel, conversation: Conversation): Promise<number[]> {
  model.script('Send stamps', [() => ({ text: stamps() })]);
  const found: number[] = [];
  let unread = '';
  for await (const text of conversation.say('Send stamps')) {
    const now = performance.now();
    const words = (unread + text).split(' ');
    unread = words.pop() ?? '';
    found.push(...words.map((stamp) => now - Number(stamp)));
  }
  if (found.length !== TOKENS) throw new Error(`${found.length} of ${TOKENS} tokens arrived.`);
  return found;
}
