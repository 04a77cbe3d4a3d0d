import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DeviceEvent, Usage } from '../../protocol/events.ts';
import type { Fields } from '../fields.ts';
import { Translator } from './translate.ts';
import { NO_TOTALS, usageOf } from './usage.ts';

function translate(messages: Fields[]) {
  const translator = new Translator({ cwd: '/project', home: '/home/ada' }, 'Log in.');
  return [...messages.flatMap((message) => translator.translate('line', message)), ...translator.endTurn()];
}

const replyOf = (messages: Fields[]) =>
  translate(messages)
    .map((event) => (event.type === 'text' ? event.text : ''))
    .join('');

/** Mostly the expected shape, with any field replaced by any JSON, or left out. */
function garbled(shape: Record<string, fc.Arbitrary<unknown>>) {
  const fields = Object.entries(shape).map(([key, value]) => [
    key,
    fc.oneof({ arbitrary: value, weight: 5 }, fc.jsonValue()),
  ]);
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true }) as fc.Arbitrary<Fields>;
}

const of = fc.constantFrom;
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\u202e'.repeat(3_000)));
const number = fc.oneof(fc.double(), of(401, 429, 1e15));
const block = garbled({
  type: of('text', 'tool_use', 'tool_result'),
  id: fc.oneof(of('a', 'b'), text),
  tool_use_id: of('a', 'b'),
  name: fc.oneof(of('Bash', 'Read', 'Glob', 'AskUserQuestion', 'mcp__a__b'), text),
  input: garbled({ command: text, file_path: text, pattern: text }),
  text,
});
const message = garbled({
  type: of('stream_event', 'assistant', 'user', 'system', 'result', 'rate_limit_event'),
  subtype: of('success', 'api_retry', 'status', 'model_fallback'),
  parent_tool_use_id: fc.option(text, { freq: 2 }),
  event: garbled({ type: of('content_block_delta', 'content_block_start'), delta: garbled({ text }) }),
  message: garbled({ content: fc.array(block, { maxLength: 3 }) }),
  error: of(null, null, 'authentication_failed'),
  rate_limit_info: garbled({ status: of('rejected'), resetsAt: number }),
  modelUsage: garbled({ model: garbled({ inputTokens: number, outputTokens: number }) }),
  ...{ result: text, content: text, is_error: fc.boolean(), api_error_status: number, total_cost_usd: number },
});

test('gives only valid events, and leaves no step running, whatever Claude Code says', () => {
  const property = fc.property(fc.array(message), (messages) => {
    const events = translate(messages).filter((event) => event.type !== 'unknown');
    for (const event of events) DeviceEvent.parse(event);
    for (const each of messages) for (const before of [NO_TOTALS, undefined]) Usage.parse(usageOf(each, before));
    const states = new Map(
      events.flatMap((event) => (event.type === 'step' ? [[event.id, event.state] as const] : [])),
    );
    expect([...states.values()]).not.toContain('running');
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('gives each block of text once, whether it was streamed or not, with a blank line between', () => {
  const blocks = fc.array(fc.record({ tokens: fc.array(fc.string()), streamed: fc.boolean() }));
  const property = fc.property(blocks, (said) => {
    const messages = said.flatMap(({ tokens, streamed }, id) => {
      const stream = [
        { type: 'message_start', message: { id } },
        { type: 'content_block_start' },
        ...tokens.map((token) => ({ type: 'content_block_delta', delta: { type: 'text_delta', text: token } })),
      ];
      return [
        ...(streamed ? stream.map((event) => ({ type: 'stream_event', event })) : []),
        { type: 'assistant', message: { id, content: [{ type: 'text', text: tokens.join('') }] } },
      ];
    });
    const expected = said.map(({ tokens }) => tokens.join('')).filter(Boolean);
    expect(replyOf(messages)).toBe(expected.join('\n\n'));
  });
  fc.assert(property, { seed: 1 });
});

test('takes no cause from a result that only talks about limits and logins', () => {
  const result = { type: 'result', subtype: 'success', is_error: true, result: 'usage limit 429, not logged in' };
  expect(translate([result])).toEqual([{ type: 'end', status: 'failed', reason: result.result }]);
});
