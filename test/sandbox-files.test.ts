import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Rig } from './kit/harness-rig.ts';
import { inside, outside, startScript, thoseThatWork } from './kit/harness-shell.ts';
import { test } from './kit/harness-test.ts';

const COMMIT = 'echo more >>a.txt && git add -A && git commit -qm work && git log -1 --format="%an <%ae>"';

async function makeRepository(rig: Rig): Promise<void> {
  await rig.write('home/.gitconfig', '[user]\nname = Ada L\nemail = ada@example.com\n[alias]\nmine = status\n');
  outside(rig, 'git init -q; mkdir sub; touch a.txt sub/b.txt; git add -A; git commit -qm first');
}

test('writes in its folder, and sees only what it was given', async ({ rig }) => {
  const hidden = await Promise.all(
    ['home/.ssh/id', 'home/.gangway/secrets.json', 'other/a'].map((name) => rig.write(name, 'x')),
  );
  await Promise.all([rig.write('docs/a', 'x'), rig.write('out/a', 'x')]);
  const allowed = ['touch mine /tmp/a ~/a ../out/b', 'cat ../docs/a', 'mkdir -p "$npm_config_cache"'];
  const refused = [
    ...hidden.map((path) => `cat ${path}`),
    'touch ../a',
    'touch ../docs/b',
    'test -w /usr',
    'head -c0 /etc/shadow',
  ];
  const extra = { readable: [join(rig.root, 'docs'), '/no/such'], writable: [join(rig.root, 'out')] };
  const { output } = await inside(rig, thoseThatWork([...allowed, ...refused]), extra);
  expect(output.trim().split('\n')).toEqual(allowed);
  expect([await readdir(rig.cwd), await readdir(rig.home)]).toEqual([['mine'], ['.gangway', '.ssh']]);
});

test('cannot plant a program or a profile that the harness would run', async ({ rig }) => {
  await Promise.all([rig.write('home/.local/bin/tool', ''), rig.write('work/bin/tool', '')]);
  rig.env.PATH = `${rig.home}/.local/bin:${rig.cwd}/bin:${rig.env.PATH}`;
  const refused = ['touch ~/.local/bin/git', 'echo >~/.profile', 'echo $PATH | grep work/bin'];
  const moves = ['.local', '.gangway/session'].map(
    (name) => `python3 -c "import os; os.rename('$HOME/${name}', '$HOME/${name}2')"`,
  );
  const { output } = await inside(rig, thoseThatWork([...refused, ...moves, 'mkdir ~/.local/state']));
  expect(output).toBe('mkdir ~/.local/state\n');
});

test('hides credentials and guards profiles when the folder is the home folder', async ({ rig }) => {
  const names = ['.ssh/id', '.netrc', '.config/gh/hosts.yml', '.gangway/secrets.json'];
  await Promise.all([...names, '.bashrc'].map((name) => rig.write(`home/${name}`, 'x')));
  const refused = [...names.map((name) => `cat ${name}`), 'echo >.bashrc', 'mv .config c', 'mkdir .config/autostart'];
  const { output, notices } = await inside(rig, thoseThatWork(['touch a', ...refused]), { folder: rig.home });
  expect([output, notices]).toEqual(['touch a\n', []]);
});

test("commits under the owner's name, unsigned, and only with the right to", async ({ rig }) => {
  await makeRepository(rig);
  outside(rig, 'git config commit.gpgsign true');
  const done = await inside(rig, `${COMMIT}; git config alias.mine`);
  expect([done.output, done.notices, done.sandbox.stale()]).toEqual(['Ada L <ada@example.com>\n', [], false]);
  expect((await inside(rig, COMMIT, { commit: false })).output).toContain('Read-only');
  expect((await inside(rig, thoseThatWork(['touch b', 'git log']), { write: false })).output).toBe('git log\n');
});

test('commits in a linked worktree, and in a subfolder of a repository that it may read', async ({ rig }) => {
  await makeRepository(rig);
  outside(rig, 'git worktree add -q ../linked');
  const refused = thoseThatWork([
    'cat ../work/a.txt',
    'touch ../work/.git/hooks/x',
    'echo >.git',
    'echo >../work/.git/HEAD',
  ]);
  const ada = 'Ada L <ada@example.com>\n';
  expect((await inside(rig, `${COMMIT}\n${refused}`, { folder: join(rig.root, 'linked') })).output).toBe(ada);
  const folder = join(rig.cwd, 'sub');
  expect((await inside(rig, COMMIT, { folder })).output).toContain('not a git repository');
  expect((await inside(rig, COMMIT, { folder, readable: [rig.cwd] })).output).toBe(ada);
});

test('does not open a repository only because a .git file names it', async ({ rig }) => {
  await makeRepository(rig);
  await rig.write('other/.git', `gitdir: ${rig.cwd}/.git\n`);
  expect((await inside(rig, thoseThatWork(['git log']), { folder: join(rig.root, 'other') })).output).toBe('');
});

test('cannot change or swap what would later run outside', async ({ rig }) => {
  await makeRepository(rig);
  const files = ['.mcp.json', 'sub/.claude/settings.json', 'tools/hooks/pre-push', 'included.cfg', 'tools/lint'];
  await Promise.all(files.map((name) => rig.write(`work/${name}`, '')));
  outside(rig, 'git config core.hooksPath tools/hooks; git config include.path ../included.cfg');
  outside(rig, 'ln -s ../../tools/lint .git/hooks/pre-commit');
  const writes = [...files, '.git/config', '.git/hooks/new'].map((name) => `echo >>${name}`);
  const moves = ['.git', 'sub', 'tools', '.mcp.json'].map(
    (name) => `python3 -c "import os; os.rename('${name}', 'x')"`,
  );
  const { output, notices } = await inside(rig, thoseThatWork([...writes, ...moves, 'touch sub/c tools/c']));
  expect([output, notices]).toEqual(['touch sub/c tools/c\n', []]);
});

test('moves a new protected file out while the command still runs, and keeps it', async ({ rig }) => {
  await makeRepository(rig);
  const script = 'echo mine >/tmp/a; mv /tmp/a .mcp.json; echo /x >.git/commondir; mkdir -p sub/.claude';
  const wait = 'while [ -e .mcp.json ] || [ -e .git/commondir ]; do sleep 0.01; done; echo gone';
  const { output, notices } = await inside(rig, `${script}\n${wait}`);
  expect([output.endsWith('gone\n'), notices.length]).toEqual([true, 3]);
  expect(existsSync(join(rig.cwd, 'sub/.claude'))).toBe(false);
  const kept = / moved to (\S+\.mcp\.json)\./.exec(notices.join())?.[1] ?? '';
  expect(await readFile(kept, 'utf8')).toBe('mine\n');
});

test('lets it make and clone repositories, but not leave hooks or commands in them', async ({ rig }) => {
  await rig.write('home/.gitconfig', '[user]\nname = Ada\nemail = a@example.com\n');
  const made = await inside(rig, `git init -qb main && ${COMMIT} && git clone -q . copy && git worktree add -q tree`);
  expect([made.output, made.notices]).toEqual(['Ada <a@example.com>\n', []]);
  const { notices } = await inside(
    rig,
    'git clone -q . two; cd two; git config core.pager x; touch .git/hooks/pre-push',
  );
  expect(notices).toHaveLength(2);
  expect(outside(rig, 'cd two; git config --local --list; ls .git/hooks')).toMatch(/remote\.origin\.url/);
  expect(outside(rig, 'cd two; git config --local --list; ls .git/hooks')).not.toMatch(/pager|pre-push\n/);
});

test('puts back a protected link that was replaced', async ({ rig }) => {
  outside(rig, 'touch env; ln -s env .envrc');
  expect((await inside(rig, 'rm .envrc; echo x >.envrc')).notices).toHaveLength(1);
  expect(outside(rig, 'readlink .envrc')).toBe('env\n');
});

test.for(['git config core.pager less', 'touch .mcp.json'])(
  'leaves alone what the person does between turns, and asks for a new process: %s',
  async (change, { rig }) => {
    await makeRepository(rig);
    const sandbox = await rig.sandbox();
    await once((await startScript(rig, sandbox, 'echo up; exec cat')).stdout, 'data');
    expect(sandbox.stale()).toBe(false);
    outside(rig, change);
    expect(sandbox.stale()).toBe(true);
    sandbox.arm();
    expect(await sandbox.sweep()).toEqual([]);
  },
);

test('tells where a path leads inside, through links in its own /tmp', async ({ rig }) => {
  const { sandbox } = await inside(rig, 'ln -s ~/.ssh /tmp/keys; ln -s /tmp/keys keys; ln -s /proc/self/root root');
  expect(['keys/id', '/tmp/new', 'root/../a', 'b/../c'].map(sandbox.realPath)).toEqual([
    join(rig.home, '.ssh/id'),
    join(sandbox.writable[0] ?? '', 'new'),
    '/proc/self/root/a',
    join(rig.cwd, 'c'),
  ]);
});
