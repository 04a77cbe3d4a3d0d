import { expect, test } from 'vitest';
import { toolCallOf } from './tool-call.ts';

const PLACE = { cwd: '/project', home: '/home/ada' };

test.each([
  ['Read', { file_path: '~/.ssh/id' }, { kind: 'read', paths: ['/home/ada/.ssh/id'] }],
  ['Edit', { file_path: ' src/../../x ' }, { kind: 'write', paths: ['/x'] }],
  ['NotebookEdit', { notebook_path: 'a.ipynb' }, { kind: 'write', paths: ['/project/a.ipynb'] }],
  ['Write', {}, { kind: 'unknown' }],
  ['Glob', { pattern: '**/*.ts', path: 'src' }, { kind: 'read', paths: ['/project/src'] }],
  ['Glob', { pattern: '/etc/*.conf' }, { kind: 'read', paths: ['/etc'] }],
  ['Glob', { pattern: '../*' }, { kind: 'read', paths: ['/'] }],
  ['Glob', { pattern: '*/../../*' }, { kind: 'unknown' }],
  ['WebSearch', { query: 'tides' }, { kind: 'web', url: null }],
  ['Agent', { isolation: 'worktree' }, { kind: 'unknown' }],
  ['mcp__gangway__post_message', {}, { kind: 'mcp', server: 'gangway', tool: 'post_message' }],
  ['Teleport', {}, { kind: 'unknown' }],
])('tells the policy what %s %j touches', (tool, input, action) => {
  expect(toolCallOf('id', tool, input, PLACE).action).toEqual(action);
});

test('titles a call in one line that hides nothing', () => {
  expect(toolCallOf('id', 'Bash', { command: 'ls\n\u202erm x' }, PLACE).title).toBe('ls \\u202erm x');
});
