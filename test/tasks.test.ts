import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Grant } from '../src/protocol/agent.ts';
import { bash } from './kit/attempt.ts';
import { heldText } from './kit/model.ts';
import { makeRepository, writeFiles } from './kit/repository.ts';
import { type Stack, startStack } from './kit/stack.ts';
import { mergeTask, runTask, settled } from './kit/tasks.ts';
import { watch } from './kit/turns.ts';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack();
  await stack.cli(['agent', 'add', 'dev', '--mode', 'coding', '--cwd', stack.folder()]);
});
afterAll(() => stack.close());

async function start(files: Record<string, string> = {}) {
  const repo = makeRepository(stack, { 'a.txt': 'one\ntwo\n', '.gitignore': '.env\nbuild\n', ...files });
  await stack.cli(['allow', repo.folder]);
  const run = (text: string, commands: string[], more = {}) => {
    stack.model.script(text, [...commands.map(bash), { text: 'Summary.' }]);
    return runTask(stack, { agent: 'dev', repo: repo.folder, text, ...more });
  };
  return { ...repo, run, read: (name: string) => readFileSync(join(repo.folder, name), 'utf8') };
}

async function configure(changes: object) {
  const config = JSON.parse(readFileSync(stack.home.config, 'utf8'));
  writeFileSync(stack.home.config, JSON.stringify({ ...config, ...changes }));
  await stack.cli(['allow', stack.folder()]);
}

test("works from the fresh base on a branch of its own, and no script can touch the person's repository", async () => {
  const repo = await start();
  repo.git('commit', '--allow-empty', '-m', 'Newer');
  repo.git('push');
  const newer = repo.git('rev-parse', 'HEAD');
  repo.git('reset', '--hard', 'HEAD~');
  writeFiles(repo.folder, { 'a.txt': 'mine\n', '.env': 'KEY=copied\n', 'staged.txt': '' });
  repo.git('add', 'staged.txt');
  await configure({
    repositories: { [repo.folder]: { copy: ['.env'], setup: ['mkdir build && cp .env build/made'] } },
  });
  const own = () => [
    repo.git('status', '--porcelain'),
    repo.git('rev-parse', 'main'),
    repo.read('a.txt'),
    repo.read('.git/config'),
  ];
  const before = own();

  const harm = `rm -rf ${repo.folder}/.git/objects/* ${repo.folder}/a.txt; git -C ${repo.folder} branch -f main HEAD`;
  const task = await repo.run(
    'Add "b": $(touch x) --now',
    [
      `echo '${harm}' > build/harm.sh; sh build/harm.sh`,
      'git mv a.txt "c d.txt" && git commit -qm Move && echo b > b.txt',
    ],
    { verify: ['grep -q copied build/made && test -f b.txt'] },
  );
  expect(task).toMatchObject({
    status: 'done',
    state: 'review',
    verified: true,
    attempt: { commits: 2, base: 'main' },
  });
  expect(task.branch).toMatch(/^gangway\/add-b-touch-x-now-\w{6}$/);
  expect([own(), repo.git('rev-parse', `${task.branch}~2`), repo.git('fsck', '--no-dangling')]).toEqual([
    before,
    newer,
    '',
  ]);

  const { id } = task;
  const { head, commits, files } = await stack.call('GET /tasks/:id/changes', { id });
  expect(commits.map(({ subject }) => subject)).toEqual([task.title, 'Move']);
  expect(files).toMatchObject([
    { path: 'b.txt', status: 'added', added: 1 },
    { path: 'c d.txt', from: 'a.txt', status: 'moved' },
  ]);
  const { patches } = await stack.call('POST /tasks/:id/diff', { id, body: { head, files } });
  expect(patches.map(({ patch }) => patch?.trim())).toEqual(['@@ -0,0 +1 @@\n+b', '']);

  await expect(mergeTask(stack, task)).rejects.toThrow(/Uncommitted work .* is in the way/);
  expect(own()).toEqual(before);
  repo.git('checkout', 'a.txt');
  expect((await mergeTask(stack, task)).task).toMatchObject({ outcome: 'merged', state: 'closed' });
  expect([repo.git('status', '--porcelain'), repo.git('rev-parse', 'main'), repo.read('b.txt')]).toEqual([
    'A  staged.txt',
    head,
    'b\n',
  ]);
  await expect(mergeTask(stack, task)).rejects.toThrow('merged already');
});

test('is verified only by what the device saw on that very commit, and hands failures back a bounded number of times', async () => {
  const repo = await start();
  stack.model.script('did not pass', [bash('echo more >> a.txt'), { text: 'All checks pass.' }]);
  const hidden = await repo.run('hide a change', ['git update-index --assume-unchanged a.txt; echo good > a.txt'], {
    verify: ['grep -q good a.txt'],
  });
  expect([hidden.verified, repo.git('show', `${hidden.branch}:a.txt`)]).toEqual([true, 'good']);

  const mended = await repo.run('nearly', [], { verify: ['echo said-so; grep -q more a.txt'] });
  expect(mended).toMatchObject({ status: 'done', verified: true });
  expect((await stack.call('GET /turns/:id', { id: mended.turn })).reply).toBe('Summary.\n\nAll checks pass.');
  expect(stack.model.requests.at(-1)?.prompt).toContain('said-so');

  const never = await repo.run('hopeless', [], { verify: ['exit 3'] });
  expect(never).toMatchObject({ state: 'failed', verified: false, attempt: { commits: 2, checks: [{ exitCode: 3 }] } });
  const forbidden = await repo.run('sly', [], { verify: ['npm publish'] });
  expect(forbidden).toMatchObject({ state: 'failed', reason: expect.stringContaining('no agent may do') });
});

test('reports a conflict, takes it and line comments back to the same worktree, and sees a merge made elsewhere', async () => {
  const repo = await start();
  const [first, second] = await Promise.all(
    ['first', 'second'].map((word) => repo.run(`say ${word}`, [`echo ${word} > a.txt`])),
  );
  await mergeTask(stack, first, true);
  expect(repo.remoteGit('show', 'main:a.txt')).toBe('first');
  expect(await mergeTask(stack, second)).toMatchObject({ conflicts: ['a.txt'], task: { outcome: null } });

  stack.model.script('Say both.', [bash('git merge main; echo first second > a.txt')]);
  const comments = [{ path: 'a.txt', line: 1, code: 'second', text: 'Say both.' }];
  await stack.call('POST /tasks/:id/review', { id: second.id, body: { update: true, comments } });
  const again = await settled(stack, second.id);
  expect([again.status, again.branch, again.earlier]).toEqual(['done', second.branch, []]);
  expect(JSON.stringify(stack.model.requests.at(-1)?.body)).toContain('echo second > a.txt');
  await expect(mergeTask(stack, second)).rejects.toThrow('has changed since');

  repo.git('merge', '--squash', again.branch ?? '');
  repo.git('commit', '-m', 'Squashed');
  await expect.poll(async () => (await stack.call('GET /tasks/:id', { id: again.id })).outcome).toBe('merged');
  expect(repo.read('a.txt')).toBe('first second\n');
});

test('goes on in its worktree after a crash, or as a new attempt when that has changed, and keeps what was cancelled', async () => {
  const repo = await start();
  async function crash(text: string, meanwhile: (worktree: string) => void) {
    const held = heldText('Nearly', '.');
    stack.model.script(text, [bash('echo line >> log.txt'), held]);
    const { task, turn } = await stack.call('POST /tasks', { body: { agent: 'dev', repo: repo.folder, text } });
    await watch(stack, turn).until('text');
    meanwhile(join(stack.home.attempts, `${task}-1`));
    await stack.restart({ signal: 'SIGKILL' });
    held.release();
    return settled(stack, task);
  }
  const same = await crash('go on', () => {});
  expect([same.status, same.attempt?.number, repo.git('show', `${same.branch}:log.txt`)]).toEqual(['done', 1, 'line']);
  const anew = await crash('start anew', (worktree) => writeFiles(worktree, { '.git/HEAD': 'ref: refs/heads/main\n' }));
  expect(anew).toMatchObject({ status: 'done', attempt: { number: 2 }, earlier: [{ number: 1 }] });
  expect(repo.git('branch', '--list', anew.earlier[0].branch)).not.toBe('');

  stack.model.script('never end', [bash('echo kept > kept.txt'), heldText('Still')]);
  const { task: id, turn } = await stack.call('POST /tasks', {
    body: { agent: 'dev', repo: repo.folder, text: 'never end' },
  });
  await watch(stack, turn).until('text');
  await stack.call('POST /tasks/:id/cancel', { id });
  const cancelled = await settled(stack, id);
  expect([cancelled.status, repo.git('show', `${cancelled.branch}:kept.txt`)]).toEqual(['stopped', 'kept']);
  await stack.call('POST /tasks/:id/discard', { id });
  expect([
    repo.git('branch', '--list', cancelled.branch ?? ''),
    existsSync(join(stack.home.attempts, `${id}-1`)),
  ]).toEqual(['', false]);
});

test('waits, and says why, for a repository that the device lacks, and clones one that the ceiling names', async () => {
  const repo = makeRepository(stack, { 'a.txt': '' });
  const url = `file://${repo.remote}`;
  stack.model.script('from afar', [bash('echo far > a.txt')]);
  const { task: id } = await stack.call('POST /tasks', { body: { agent: 'dev', repo: url, text: 'from afar' } });
  await expect
    .poll(async () => (await stack.call('GET /tasks/:id', { id })).reason)
    .toContain('gangway allow --remote');
  await configure({ ceiling: { remotes: [url] } });
  await mergeTask(stack, await settled(stack, id));
  expect(repo.remoteGit('show', 'main:a.txt')).toBe('far');
});

test('cleans up worktrees without losing anything, and makes one again for a follow-up', async () => {
  const repo = await start();
  const [plain, stashed, other] = await Promise.all([
    repo.run('plain', ['echo b > b.txt']),
    repo.run('stash it', ['echo c > a.txt; git stash -q']),
    repo.run('one beside', ['echo d > a.txt; git stash -q; echo e > e.txt']),
  ]);
  const worktree = (id: string) => join(stack.home.attempts, `${id}-1`);
  writeFiles(worktree(plain.id), { 'by-hand.txt': 'mine' });
  symlinkSync(worktree(other.id), join(worktree(plain.id), 'door'));
  await configure({ tasks: { keepDays: 0 } });
  await expect.poll(() => existsSync(worktree(plain.id))).toBe(false);
  expect([repo.git('show', `${plain.branch}:by-hand.txt`), repo.git('fsck', '--no-dangling')]).toEqual(['mine', '']);
  expect(repo.git('show', `${plain.branch}:door`)).toBe(worktree(other.id));
  expect(readdirSync(worktree(other.id))).toContain('e.txt');

  stack.model.script('one more', [bash('cat b.txt by-hand.txt > both.txt')]);
  await stack.call('POST /tasks/:id/review', { id: plain.id, body: { text: 'one more' } });
  expect(repo.git('show', `${(await settled(stack, plain.id)).branch}:both.txt`)).toBe('b\nmine');
  expect(readdirSync(worktree(stashed.id))).toContain('a.txt');
});

test('commits what a check changes, and bounds a check that hangs, floods or leaves a daemon', async () => {
  const repo = await start();
  await configure({ tasks: { rounds: 0, commandMinutes: 0.05 } });
  const daemon = 'setsid sleep 3131 & mkdir -p /tmp/a/b; chmod a-w /tmp/a; yes | head -c 30000000';
  const formatted = await repo.run('format', [`echo '${daemon}' > daemon.sh`], {
    verify: ['echo neat > a.txt; touch report', 'sh daemon.sh'],
  });
  expect([formatted.verified, repo.git('show', `${formatted.branch}:a.txt`)]).toEqual([true, 'neat']);
  const [restless, hung] = await Promise.all([
    repo.run('restless', [], { verify: ['echo more >> a.txt'] }),
    repo.run('hang', [], { verify: ['sleep 3131'] }),
  ]);
  expect(restless).toMatchObject({ status: 'done', verified: false });
  expect(hung).toMatchObject({ status: 'failed', attempt: { checks: [{ result: 'timed out' }] } });
  expect(execFileSync('ps', ['ax', '-o', 'command'], { encoding: 'utf8' })).not.toMatch(/^sleep 3131/m);
});

test('keeps a task to its grants, pushes from the worktree, and says why a set-up failed', async () => {
  const repo = await start({ 'check.sh': 'echo ran' });
  await configure({ tasks: {} });
  async function run(text: string, grants: Grant[]) {
    const write = { tool: 'Write', input: { file_path: 'new.txt', content: 'new' } };
    stack.model.script(text, [write, bash('touch shell.txt'), bash('sh check.sh'), { text: 'Done.' }]);
    const task = await runTask(stack, { agent: 'dev', repo: repo.folder, text, grants, verify: ['sh check.sh'] });
    return [task.verified, repo.git('diff', '--name-only', 'main', task.branch ?? '')];
  }
  expect(await Promise.all([run('only read', ['read']), run('no shell', ['write', 'verify'])])).toEqual([
    [true, ''],
    [true, 'new.txt'],
  ]);

  stack.model.script('send it', [bash('git commit -qm Sent --allow-empty'), { tool: 'mcp__git__push', input: {} }]);
  const { task: id } = await stack.call('POST /tasks', { body: { agent: 'dev', repo: repo.folder, text: 'send it' } });
  await expect
    .poll(async () => (await stack.call('GET /inbox', {})).items.filter(({ kind }) => kind === 'approval'))
    .toHaveLength(1);
  const asked = (await stack.call('GET /inbox', {})).items.find(({ kind }) => kind === 'approval');
  await stack.call('POST /inbox/:id/answer', { id: asked?.id ?? '', body: { decision: 'allow' } });
  expect(repo.remoteGit('log', '-1', '--format=%s', (await settled(stack, id)).branch ?? '')).toBe('Sent');

  await configure({ repositories: { [repo.folder]: { copy: ['absent'], setup: ['echo broken; false'] } } });
  expect(await repo.run('set up', [])).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/set-up.*broken/),
  });
});
