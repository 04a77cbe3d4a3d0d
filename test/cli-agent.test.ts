import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Stack, startStack } from './kit/stack.ts';
import { apiClient } from './kit/stack-api.ts';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack();
});
afterAll(() => stack.close());

async function json(args: string[], cwd?: string) {
  const { code, stdout, stderr } = await stack.cli([...args, '--json'], cwd ? { cwd } : {});
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const allowed = async () => (await stack.call('GET /devices', {})).devices[0]?.ceiling?.folders;

test('adds, edits, lists and removes an agent', async () => {
  const charter = join(stack.folder(), 'charter.md');
  for (const unfit of ['', Buffer.from('Be brief.', 'utf16le'), Buffer.from('café', 'latin1')]) {
    writeFileSync(charter, unfit);
    expect((await stack.cli(['agent', 'add', 'guide', '--charter-file', charter])).stderr).toMatch(/is empty|in UTF-8/);
  }
  writeFileSync(charter, '\ufeffBe brief.\r\n');
  expect(await json(['agent', 'add', 'Guide', '--model', 'haiku', '--charter-file', charter])).toMatchObject({
    name: 'guide',
    mode: 'assistant',
    harnesses: [{ harness: 'claude-code', model: 'haiku' }],
    charter: 'Be brief.',
  });
  expect(await json(['agent', 'edit', '@guide', '--no-model', '--effort', 'high', '--name', 'scout'])).toMatchObject({
    name: 'scout',
    harnesses: [{ harness: 'claude-code', model: null }],
    effort: 'high',
    charter: 'Be brief.',
  });
  expect((await stack.cli(['agent', 'list'])).stdout).toMatch(/^scout +assistant +claude-code/m);
  await json(['agent', 'remove', 'scout']);
  expect((await stack.cli(['agent', 'list'])).stdout).not.toContain('scout');
});

test('allows the real path of a relative folder, so the agent is ready at once', async () => {
  const parent = stack.folder();
  mkdirSync(join(parent, 'shop'));
  symlinkSync('shop', join(parent, 'link'));
  const agent = await json(['agent', 'add', 'dev', '--mode', 'coding', '--cwd', 'link'], parent);
  expect(agent).toMatchObject({ cwd: join(parent, 'shop'), problem: null });
  expect(await allowed()).toContain(join(parent, 'shop'));
});

test('points out that an assistant cannot use its folder', async () => {
  const { code, stderr } = await stack.cli(['agent', 'add', 'reader', '--cwd', stack.folder()]);
  expect(code).toBe(0);
  expect(stderr).toContain('--mode coding');
});

test('refuses a missing folder in one line, and adds no agent', async () => {
  const missing = join(stack.folder(), 'missing');
  const { code, stderr } = await stack.cli(['agent', 'add', 'lost', '--mode', 'coding', '--cwd', missing]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^gangway: [^\n]+\n$/);
  expect(stderr).toContain(missing);
  expect((await stack.cli(['agent', 'list'])).stdout).not.toContain('lost');
});

test('a failed add allows nothing new, and takes back nothing that was allowed', async () => {
  const [kept, fresh] = [stack.folder(), stack.folder()];
  await json(['agent', 'add', 'twin', '--mode', 'coding', '--cwd', kept]);
  for (const folder of [kept, fresh]) expect((await stack.cli(['agent', 'add', 'twin', '--cwd', folder])).code).toBe(1);
  await expect.poll(allowed).not.toContain(fresh);
  expect(await allowed()).toContain(kept);
});

test('tells why an agent cannot work once its folder is no longer allowed', async () => {
  const folder = stack.folder();
  await json(['agent', 'add', 'builder', '--mode', 'coding', '--cwd', folder]);
  expect(await json(['allow', folder, '--remove'])).toMatchObject({ folder, allowed: false });
  await expect.poll(async () => (await stack.cli(['agent', 'list'])).stderr).toMatch(/@builder.*gangway allow/);
  expect((await stack.cli(['ask', 'builder', 'Hello'])).code).toBe(1);
  await json(['allow', folder]);
  expect((await stack.cli(['ask', 'builder', 'Hello'])).code).toBe(0);
});

test('allows the home folder only when told that it is meant', async () => {
  const home = stack.env.HOME ?? '';
  expect(await stack.cli(['allow', home])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--allow-broad-root'),
  });
  expect(await json(['allow', home, '--allow-broad-root'])).toMatchObject({ allowed: true });
  await json(['allow', home, '--remove']);
});

test('a token works until it is revoked', async () => {
  const { call } = apiClient(stack.url, (await stack.cli(['token', 'create', 'nightly'])).stdout.trim());
  await call('GET /me', {});
  expect((await json(['token', 'list'])).tokens).toContainEqual(expect.objectContaining({ name: 'nightly' }));
  await json(['token', 'revoke', 'nightly']);
  await expect(call('GET /me', {})).rejects.toThrow();
  expect(await json(['token', 'create'])).toMatchObject({ token: expect.any(String) });
});
