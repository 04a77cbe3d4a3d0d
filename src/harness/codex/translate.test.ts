import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Quota } from '../../protocol/lanes.ts';
import { fieldsOf } from '../fields.ts';
import { Turn } from '../turn.ts';
import { questionCall } from './questions.ts';
import { commandCall, mcpCall, patchCall } from './tool-call.ts';
import { Translator } from './translate.ts';

const METHODS = [
  ...['item/agentMessage/delta', 'item/started', 'item/completed', 'thread/tokenUsage/updated'],
  ...['account/rateLimits/updated', 'error', 'turn/completed', 'novel'],
];
const KEYS = [
  ...['item', 'type', 'id', 'delta', 'text', 'questions', 'options', 'tokenUsage', 'total', 'last', 'inputTokens'],
  ...['rateLimits', 'primary', 'usedPercent', 'resetsAt', 'error', 'willRetry', 'codexErrorInfo', 'turn', 'status'],
  ...['command', 'cwd', 'changes', 'path', 'kind', 'move_path', 'result', 'content', 'arguments'],
];
const WORDS = ['agentMessage', 'fileChange', 'mcpToolCall', 'completed', 'usageLimitExceeded', "bash -c 'cat a'"];

test('takes any message from Codex without throwing', async () => {
  const leaf = fc.oneof(fc.constantFrom(...WORDS), fc.double(), fc.jsonValue({ maxDepth: 1 }));
  const around = (value: fc.Arbitrary<unknown>) => fc.dictionary(fc.constantFrom(...KEYS), value, { minKeys: 8 });
  const inner = fc.oneof(leaf, around(leaf), fc.array(around(leaf), { maxLength: 2 }));
  const place = { cwd: '/project', home: '/home', hiding: true, onlyReads: true };

  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...METHODS), around(fc.oneof(leaf, around(inner))), async (method, params) => {
      const turn = new Turn();
      new Translator(turn, '').read(method, params, '');
      for (const fields of [params, fieldsOf(params.item)]) {
        turn.begin(commandCall(fields, place).call);
        for (const call of [patchCall(fields, place), mcpCall(fields), questionCall('', [fields])]) turn.begin(call);
      }
      for (const event of await turn.take()) {
        if (event.type === 'quota') expect(Quota.array().safeParse(event.quotas).success).toBe(true);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
