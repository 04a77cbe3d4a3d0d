import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Usage } from '../../protocol/events.ts';
import { Turn } from '../turn.ts';
import { endOf, limitOf } from './ending.ts';
import { misleadingPath, toolCallOf } from './tool-call.ts';
import { Translator } from './translate.ts';

const place = { cwd: '/project', home: '/home/me' };
const anything = fc.jsonValue({ maxDepth: 1 });
const either = (...values: unknown[]) => fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...values) }, anything);
const some = (fields: Record<string, fc.Arbitrary<unknown>>) => fc.record(fields, { requiredKeys: [] });

test('nothing that OpenCode sends makes the translation throw', () => {
  const ids = either('ses', 'a', 'b');
  const tool = fc.constantFrom('bash', 'read', 'apply_patch', 'glob', 'task', 'question', 'mcp__a__b', 'constructor');
  const input = some({ command: anything, workdir: anything, filePath: anything, patchText: anything });
  const state = some({ status: either('running', 'completed', 'error'), input, metadata: some({ sessionId: ids }) });
  const tokens = some({ input: either(1.5, 2 ** 53 - 1), cache: anything });
  const info = some({ id: ids, parentID: ids, role: either('assistant'), error: some({ data: anything }) });
  const event = fc.record({
    type: either('session.created', 'session.status', 'message.updated', 'message.part.updated', 'message.part.delta'),
    properties: some({
      ...{ sessionID: ids, partID: ids, field: either('text'), delta: anything, info },
      status: some({ type: either('busy', 'idle', 'retry'), next: either(2 ** 53 - 1), action: anything }),
      part: some({ id: ids, messageID: ids, type: either('text', 'tool', 'step-finish'), tool, state, tokens }),
    }),
  });
  fc.assert(
    fc.property(fc.array(event, { maxLength: 30 }), tool, input, info, (events, name, args, last) => {
      const translator = new Translator('ses', new Turn(), () => {});
      for (const each of events) translator.read(each, '');
      Usage.optional().parse(translator.usage());
      endOf(last, '');
      misleadingPath(name, args);
      expect(toolCallOf('id', name, args, place).title).not.toBe('');
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a patch names every file that it touches', () => {
  const patchText =
    '*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n@@\n+*** Add File: no\n*** Delete File: ~/c';
  expect(toolCallOf('id', 'apply_patch', { patchText }, place)).toMatchObject({
    tool: 'Edit',
    action: { kind: 'write', paths: ['/project/a', '/b', '/project/~/c'] },
  });
});

test('a retry is a usage limit only when OpenCode or the pause says so', () => {
  const next = Date.now() + 3_600_000;
  expect(limitOf({ next }, '')).toMatchObject({ cause: 'limit', resetsAt: next });
  expect(limitOf({ action: { reason: 'free_tier_limit' } }, '')).toMatchObject({ cause: 'limit' });
  expect(limitOf({ next: Date.now() + 2_000, message: 'usage_limit_reached' }, '')).toBeUndefined();
});
