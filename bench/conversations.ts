import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { CLAUDE_BINARY } from '../test/kit/harness-env.ts';
import type { Stack } from '../test/kit/stack.ts';
import type { ApiClient } from '../test/kit/stack-api.ts';

/** The same exchange, with Gangway or without: `say` yields the reply's tokens as they reach the client. */
export interface Conversation {
  say(text: string): AsyncIterable<string>;
  close(): Promise<void>;
}

/** `claude -p` with stream-json both ways, kept alive for follow-ups, in the stack's environment. */
export function bareConversation(stack: Stack, cwd: string): Conversation {
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json'];
  const child = spawn(CLAUDE_BINARY, ['-p', ...formats, '--verbose', '--include-partial-messages'], {
    cwd,
    env: stack.env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async *say(content) {
      child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const message = JSON.parse(line.value);
        if (message.event?.delta?.type === 'text_delta') yield message.event.delta.text;
        if (message.type !== 'result') continue;
        if (message.is_error) throw new Error(`Bare Claude Code failed: ${message.result}`);
        return;
      }
      throw new Error('Bare Claude Code ended in the middle of a turn.');
    },
    async close() {
      child.stdin.end();
      await exited;
    },
  };
}

/** `POST /ask`, then the turn's event stream, as a script would do it. */
export function gangwayConversation(stack: ApiClient, agent: string): Conversation & { id(): string | undefined } {
  let conversation: string | undefined;
  return {
    id: () => conversation,
    async *say(text) {
      const asked = await stack.call('POST /ask', { body: { agent, text, conversation } });
      conversation = asked.conversation;
      for await (const { event } of stack.events(asked.turn)) {
        if (event.type === 'text') yield event.text;
        if (event.type === 'end' && event.status !== 'done') throw new Error(`A turn ${event.status}: ${event.reason}`);
      }
    },
    async close() {},
  };
}

/** Reads a whole reply, and resolves with the milliseconds from `start` to its first token. */
export async function firstToken(conversation: Conversation, start = performance.now()): Promise<number> {
  let first = Number.NaN;
  for await (const _ of conversation.say('Hello')) if (Number.isNaN(first)) first = performance.now();
  return first - start;
}

/** The pause lets another side finish writing down its last turn. */
export const followUp = (conversation: Conversation) => delay(150).then(() => firstToken(conversation));
