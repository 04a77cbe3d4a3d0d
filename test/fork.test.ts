import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadSession, ownSessionIds, seatOf } from '../src/device/warm/session-store.ts';
import { type HistoryHarness, sessionLink } from '../src/protocol/history.ts';
import { runByHand } from './kit/hand-run.ts';
import { addPerson } from './kit/people.ts';
import { type Stack, startStack } from './kit/stack.ts';
import { codex } from './kit/subjects/codex.ts';
import { opencode } from './kit/subjects/opencode.ts';
import { finish } from './kit/turns.ts';

const STORES = {
  'claude-code': { folder: '.claude/projects', resume: '--resume' },
  codex: { folder: '.codex/sessions', resume: 'resume' },
  opencode: { folder: '.local/share/opencode', resume: '--session' },
};

let stack: Stack;
let device: string;
beforeAll(async () => {
  stack = await startStack({ subjects: [codex, opencode] });
  device = (await stack.call('GET /devices', {})).devices[0].id;
});
afterAll(() => stack?.close());

const byHand = (harness: HistoryHarness, cwd: string, prompt: string, args?: string[]) =>
  runByHand(harness, { home: stack.env.HOME ?? '', cwd, modelUrl: stack.model.url, prompt, args });
const listed = async () =>
  (await stack.call('GET /devices/:id/sessions', { id: device })).sessions.map(({ key }) => key);
const contextOf = (prompt: string) =>
  JSON.stringify(stack.model.requests.findLast((request) => request.prompt.includes(prompt))?.messages);

function storeOf(harness: HistoryHarness) {
  const root = join(stack.env.HOME ?? '', STORES[harness].folder);
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((name) => join(root, name))
    .filter((path) => statSync(path).isFile())
    .map((path) => [path, readFileSync(path, 'base64')]);
}

test.each(['claude-code', 'codex', 'opencode'] as const)(
  'a %s session goes on as a private conversation and then in a terminal, with all that was said',
  async (harness) => {
    const cwd = stack.folder();
    const [first, second, third] = ['by hand', 'in Gangway', 'in a terminal'].map((where) => `${harness} ${where}`);
    stack.model.script(first, [{ text: 'The word is pelican.' }]);
    const session = `${harness}:${await byHand(harness, cwd, first)}`;
    const before = storeOf(harness);
    await expect.poll(listed).toContain(session);

    await expect(stack.call('POST /devices/:id/continue', { id: device, body: { session } })).rejects.toThrow(
      `gangway allow ${cwd}`,
    );
    await stack.cli(['allow', cwd]);
    const forked = await stack.cli(['history', 'continue', session, second, '--new-agent', '--json']);
    const { status, conversation } = JSON.parse(forked.stdout.trim().split('\n').at(-1) || '{}');
    expect(status, forked.stderr).toBe('done');
    expect(contextOf(second)).toContain('pelican');
    expect(forked.stdout).not.toContain('"notice"');
    expect(storeOf(harness)).toEqual(before);

    const { room } = await stack.call('GET /conversations/:id', { id: conversation });
    expect(await stack.call('GET /rooms/:id', { id: room })).toMatchObject({
      kind: 'direct',
      others: [{ kind: 'agent' }],
    });
    const stored = JSON.stringify(await stack.call('GET /conversations/:id/messages', { id: conversation }));
    expect(stored).toContain(sessionLink(device, session));
    expect(stored).not.toMatch(/pelican|by hand/);

    const [{ command }] = (await stack.call('GET /conversations/:id/resume', { id: conversation })).commands;
    const resumed = await stack.cli([...command.split(' ').slice(1), '--json']);
    expect(resumed.stderr).toBe('');
    const id = JSON.parse(resumed.stdout).session.split(':')[1];
    await byHand(harness, cwd, third, [STORES[harness].resume, id]);
    expect(contextOf(third)).toMatch(/pelican.*in Gangway/);
    expect(contextOf(third)).not.toContain('an agent on Gangway');
    // Codex's full-screen form refuses a session whose provider it does not know.
    const copy = storeOf(harness).find(([path]) => path.includes(id))?.[0] ?? '';
    if (harness === 'codex') expect(readFileSync(copy, 'utf8').split('\n')[0]).toContain('"model_provider":"scripted"');
  },
  120_000,
);

test('a compacted session goes on from its summary, with an agent that a teammate can ask only once it is shared', async () => {
  const cwd = stack.folder();
  stack.model.script('Long ago', [{ text: 'The word was dodo.' }]);
  stack.model.script('summary of the conversation', [{ text: '<summary>We spoke of a puffin.</summary>' }]);
  const id = await byHand('claude-code', cwd, 'Long ago');
  await byHand('claude-code', cwd, '/compact', ['--resume', id]);
  await byHand('claude-code', cwd, 'And then a gannet.', ['--resume', id]);
  await stack.cli(['allow', cwd]);
  const forked = await stack.cli(['history', 'continue', `claude-code:${id}`, 'What is left?', '--new-agent', 'mine']);
  expect(forked.code, forked.stderr).toBe(0);
  expect(contextOf('What is left?')).toMatch(/puffin.*gannet/);
  expect(contextOf('What is left?')).not.toContain('Long ago');

  const teammate = { ...stack, ...(await addPerson(stack, 'bo')) };
  await expect(finish(teammate, 'mine', 'Show me the folder')).rejects.toThrow('Only the owner');
  expect(contextOf('Show me the folder')).toBeUndefined();
  await stack.cli(['agent', 'edit', 'mine', '--no-owner-only']);
  expect((await finish(teammate, 'mine', 'Show me the folder')).end.status).toBe('done');
}, 120_000);

test("with no sandbox, Gangway's own session is not listed, and a fork stays out of the store and never starts empty", async () => {
  const cwd = stack.folder();
  const session = `claude-code:${await byHand('claude-code', cwd, 'Remember the heron.')}`;
  writeFileSync(stack.home.config, JSON.stringify({ agents: { bare: { sandbox: false } }, warm: { max: 0 } }));
  await stack.cli(['agent', 'add', 'bare', '--harness', 'claude-code', '--mode', 'coding', '--cwd', cwd]);
  await expect.poll(listed).toContain(session);

  const before = storeOf('claude-code');
  const fork = () => stack.call('POST /devices/:id/continue', { id: device, body: { session } });
  const kept = await fork();
  await finish(stack, 'bare', 'And the stork.', kept.conversation);
  await finish(stack, 'bare', 'Which birds?', kept.conversation);
  expect(contextOf('Which birds?')).toMatch(/heron.*stork/);
  expect(storeOf('claude-code')).toEqual(before);

  const lost = await fork();
  const saved = await loadSession(stack.home, seatOf(lost.conversation, lost.agent.id));
  rmSync(join(stack.home.sessions, `${saved?.folder}/state/projects`), { recursive: true });
  const { end } = await finish(stack, 'bare', 'Still there?', lost.conversation);
  expect(end).toMatchObject({ status: 'failed', reason: expect.stringContaining('cannot be resumed') });

  let during: string[] = [];
  stack.model.script('An own turn', [
    async () => {
      during = [...(await ownSessionIds(stack.home))];
      return { text: 'The word is egret.' };
    },
  ]);
  const { conversation } = await finish(stack, 'bare', 'An own turn');
  const own = await loadSession(stack.home, seatOf(conversation, kept.agent.id));
  expect(during).toContain(own?.id);

  const known = await listed();
  const resumed = await stack.cli(['history', 'resume', conversation, '--', '-p', 'Which word?']);
  expect(resumed.code, resumed.stderr).toBe(0);
  expect(contextOf('Which word?')).toContain('egret');
  await expect.poll(listed).not.toEqual(known);
  expect(await listed()).not.toContain(`claude-code:${own?.id}`);
}, 120_000);
