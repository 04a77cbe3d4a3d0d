import { existsSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { send } from '../src/cli/control/send.ts';
import { writeLogin } from '../src/home/login.ts';
import type { HistoryHarness } from '../src/protocol/history.ts';
import { BY_HAND } from './kit/hand-run.ts';
import { type Scratch, startScratch, startStack } from './kit/stack.ts';
import { gangwayCommand, run } from './kit/stack-process.ts';
import { codex } from './kit/subjects/codex.ts';
import { opencode } from './kit/subjects/opencode.ts';
import { startTransferRig } from './kit/transfer-rig.ts';

const PATIENT = { timeout: 30_000 };

async function connect(scratch: Pick<Scratch, 'env' | 'folder'>, name: string, env: Record<string, string> = {}) {
  const [command = '', ...args] = [...gangwayCommand(), 'mcp', '--port=0'];
  const client = new Client({ name, version: '1' });
  const whole = { ...(scratch.env as Record<string, string>), ...env };
  await client.connect(new StdioClientTransport({ command, args, env: whole, cwd: scratch.folder() }));
  onTestFinished(() => client.close());
  async function texts(name: string, input: Record<string, unknown> = {}, signal?: AbortSignal) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { signal });
    const said = (content as { text: string }[]).map(({ text }) => text);
    if (isError) throw new Error(said.join());
    return said;
  }
  const call = async (...given: Parameters<typeof texts>) => JSON.parse((await texts(...given))[0] ?? '');
  return { client, texts, call };
}

test('hand-run harnesses get the tools once installed, and Claude Code delegates to Codex', async () => {
  const stack = await startStack({ subjects: [codex, opencode] });
  onTestFinished(() => stack.close());
  const [cwd, user] = [stack.folder(), stack.env.HOME ?? ''];
  const settings = join(user, '.config/opencode/opencode.json');
  writeFileSync(settings, `// Mine.\n${readFileSync(settings, 'utf8')}`);
  const states = async (action: string) => {
    const { stdout, stderr } = await stack.cli(['mcp', action, 'claude-code', 'codex', 'opencode', '--json']);
    expect(stderr).toBe('');
    return JSON.parse(stdout).harnesses.map(({ state }: { state: string }) => state);
  };
  expect(await states('install')).toEqual(['added', 'added', 'added']);
  expect(await states('install')).toEqual(['unchanged', 'unchanged', 'unchanged']);
  await stack.cli(['allow', cwd]);

  async function byHand(harness: HistoryHarness, ...more: string[]) {
    const { file, args, idField } = BY_HAND[harness];
    // On a loaded machine, a harness would call the model before the server has started.
    const env = { ...stack.env, PWD: cwd, CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '60000' };
    const { stdout, stderr } = await run([file, ...args, ...more], { env, cwd });
    const id = new RegExp(`"${idField}":"([^"]+)"`).exec(stdout)?.[1];
    expect(id, stderr).toBeDefined();
    return { key: `${harness}:${id}`, stdout };
  }
  const result = (prompt: string) =>
    stack.model.requests.findLast((request) => request.prompt.includes(prompt))?.toolResults[0]?.text;

  stack.model.script('Get a review', [
    { tool: 'mcp__gangway__delegate', input: { harness: 'codex', task: 'Review the plan' } },
    ...BY_HAND['claude-code'].delegate('Tell the others'),
  ]);
  stack.model.script('Review the plan', [{ text: 'The plan is sound.' }]);
  stack.model.script('Codex looks', [codex.mcp('gangway', 'list_peers', {})]);
  stack.model.script('OpenCode looks', [{ tool: 'gangway_list_peers', input: {} }]);

  const reader = await connect(stack, 'reader');
  const to = (await reader.call('list_peers')).you.name;
  stack.model.script('Tell the others', [{ tool: 'mcp__gangway__send_message', input: { to, text: 'Reviewed.' } }]);
  const [claude, second, third] = await Promise.all([
    byHand('claude-code', '--allowedTools=mcp__gangway', '--output-format=stream-json', '--verbose', 'Get a review'),
    byHand('codex', '-c', 'mcp_servers.gangway.required=true', 'Codex looks'),
    byHand('opencode', 'OpenCode looks'),
  ]);

  expect(claude.stdout).toContain('"gangway:dashboard"');
  expect(result('Get a review')).toMatch(/"status":"done".*"reply":"The plan is sound.".*gangway (watch|transcript)/);
  expect(stack.model.requests.find(({ prompt }) => prompt.includes('Review the plan'))?.path).toBe('/v1/responses');
  expect((await stack.call('GET /agents', {})).agents).toMatchObject([{ mode: 'coding', cwd, ownerOnly: true }]);
  expect(result('Codex looks')).toContain(second.key);
  expect(result('OpenCode looks')).toContain(third.key);
  expect((await reader.call('wait_messages')).mail).toMatchObject([
    { text: 'Reviewed.', fromSubAgent: expect.stringContaining(`${claude.key}.`) },
  ]);
  const { peers } = await stack.call('GET /peers', {});
  expect(peers.map(({ session }) => session)).toEqual(expect.arrayContaining([claude.key, second.key, third.key]));

  expect(await states('uninstall')).toEqual(['removed', 'removed', 'removed']);
  expect(readFileSync(settings, 'utf8')).toContain('// Mine.');
  for (const file of [settings, join(user, '.codex/config.toml')])
    expect(readFileSync(file, 'utf8')).not.toContain('gangway.cjs');
  expect(existsSync(join(user, '.claude/commands/gangway'))).toBe(false);
}, 120_000);

test('two sessions start one daemon, and their mail arrives once across its restart', async () => {
  const scratch = await startScratch();
  onTestFinished(async () => {
    await scratch.cli(['stop']);
    await scratch.close();
  });
  const [ann, bob] = await Promise.all([
    connect(scratch, 'claude-code', { CLAUDE_CODE_SESSION_ID: 'ann' }),
    connect(scratch, 'other', { CLAUDE_CODE_SESSION_ID: 'inherited' }),
  ]);
  const [{ you: a }, { you: b }] = await Promise.all([ann.call('list_peers'), bob.call('list_peers')]);
  expect([a.session, b.session, b.note]).toEqual(['claude-code:ann', null, expect.stringContaining('not told')]);
  const status = () => send(scratch.home, 'device', 'status');
  const pid = (await status())?.pid;
  if (existsSync('/proc/self')) {
    expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('CLAUDE_CODE_SESSION_ID');
    expect(readlinkSync(`/proc/${pid}/cwd`)).toBe('/');
  }

  await ann.call('send_message', { to: b.name, text: 'One' });
  expect((await bob.texts('report_progress', { percent: 5 }))[1]).toContain('Unread mail: 1');
  expect(await bob.call('wait_messages')).toMatchObject({
    note: expect.stringContaining("not the user's"),
    mail: [{ from: a.name, text: 'One' }],
  });
  const givenUp = new AbortController();
  const abandoned = bob.call('wait_messages', {}, givenUp.signal).catch(() => 'cancelled');
  const waiting = bob.call('wait_messages');
  await bob.call('list_peers');
  givenUp.abort();
  expect(await abandoned).toBe('cancelled');

  await scratch.cli(['stop']);
  expect(await status()).toBeUndefined();
  await ann.call('send_message', { to: b.name, text: 'Two' });
  expect((await status())?.pid).not.toBe(pid);
  expect((await waiting).mail).toMatchObject([{ text: 'Two' }]);
  expect((await bob.call('wait_messages', { seconds: 0 })).mail).toEqual([]);
  expect(await bob.texts('list_peers')).toHaveLength(1);

  await ann.client.close();
  await expect.poll(async () => (await bob.call('list_peers')).sessions, PATIENT).toMatchObject([{ connected: false }]);
  await bob.client.close();
  expect(await status()).toBeDefined();
}, 120_000);

test('a session asks, decides and searches, and no tool raises the ceiling or shows a key', async () => {
  const stack = await startStack();
  onTestFinished(() => stack.close());
  const { call, texts } = await connect(stack, 'other');

  const asking = call('ask', { question: 'Which port?' });
  const open = async () => (await stack.call('GET /peer-questions', {})).questions;
  await expect.poll(open, PATIENT).toHaveLength(1);
  await stack.call('POST /peer-questions/:id/answer', { id: (await open())[0]?.id ?? '', body: { text: '8080' } });
  expect(await asking).toEqual({ state: 'answered', answer: '8080' });

  const replaces = await call('record_decision', { title: 'Port', text: 'Use 80.' });
  await call('record_decision', { title: 'Port', text: 'Use harbour 8080.', replaces });
  expect((await call('read_decisions')).decisions).toMatchObject([{ revision: 2, text: 'Use harbour 8080.' }]);
  await expect.poll(async () => (await call('search', { query: 'harbour' })).hits, PATIENT).toHaveLength(1);

  const job = await call('delegate', { harness: 'claude-code', task: 'Hello' });
  expect(job).toMatchObject({ status: 'done', note: expect.stringContaining('gangway allow') });
  stack.model.script('Again', [{ text: 'Once more.' }]);
  expect(await call('message_job', { job: job.job, text: 'Again' })).toMatchObject({ reply: 'Once more.' });
  expect(await call('wait_job', { job: job.job })).toMatchObject({ status: 'done', reply: 'Once more.' });
  stack.model.script('Never end', [() => new Promise(() => {})]);
  const endless = await call('delegate', { agent: job.agent, task: 'Never end', wait: false });
  const waiting = call('wait_job', { job: endless.job });
  await expect.poll(() => stack.model.requests.some(({ prompt }) => prompt.includes('Never end'))).toBe(true);
  expect(await call('cancel_job', { job: endless.job })).toMatchObject({ status: 'stopped' });
  expect(await waiting).toMatchObject({ status: 'stopped' });
  expect((await stack.call('GET /devices', {})).devices[0]?.ceiling?.folders).toEqual([]);
  await expect(call('delegate', { task: 'Hello' })).rejects.toThrow('either `agent` or `harness`');
  await expect(call('send_file', { path: 'notes.txt', to: 'nowhere' })).rejects.toThrow('nowhere');

  const [shown] = await texts('open_dashboard');
  expect(shown).toContain('http://');
  expect(shown).not.toContain(readFileSync(stack.home.dashboardKey, 'utf8').trim());

  const inTurn = await stack.cli(['mcp'], { env: { GANGWAY_SANDBOX: 'x' } });
  expect(inTurn).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining("agent's turn") });
}, 120_000);

test('a wait that runs out is taken up again, for an answer and for a file', async () => {
  const rig = await startTransferRig();
  onTestFinished(() => rig.close());
  writeLogin(rig.home, { url: rig.url, token: rig.token });
  const hasty = await connect(rig, 'claude-code', { MCP_TOOL_TIMEOUT: '100' });
  const { call } = await connect(rig, 'other');

  const { question, next } = await hasty.call('ask', { question: 'Which port?' });
  expect(next).toContain('wait_answer');
  const answered = call('wait_answer', { question });
  await rig.call('POST /peer-questions/:id/answer', { id: question, body: { text: '8080' } });
  expect(await answered).toEqual({ state: 'answered', answer: '8080' });

  await rig.desktop.end();
  const sent = await hasty.call('send_file', { path: rig.file('notes.txt', 'Hello'), to: 'desktop' });
  expect(sent.next).toContain('wait_transfer');
  const arrived = call('wait_transfer', { transfer: sent.transfer });
  await rig.desktop.start();
  expect(readFileSync((await arrived).landedAt, 'utf8')).toBe('Hello');
}, 120_000);
