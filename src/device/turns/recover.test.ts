import { expect, test } from 'vitest';
import { fingerprintOf } from './recover.ts';

const edit = (input: Record<string, unknown>, path = '/project/a.txt') =>
  fingerprintOf({ id: '', tool: 'Edit', title: '', input, action: { kind: 'write', paths: [path] } });

test('an edit is the same in every harness, and another edit is not', () => {
  const first = edit({ file_path: 'a.txt', old_string: 'a', new_string: 'b', instruction: 'Swap it' });
  expect(edit({ filePath: '/project/a.txt', newString: 'b', oldString: 'a' })).toBe(first);
  expect(edit({ old_string: 'b', new_string: 'a' })).not.toBe(first);
  expect(edit({ old_string: 'a', new_string: 'b' }, '/project/b.txt')).not.toBe(first);
});
