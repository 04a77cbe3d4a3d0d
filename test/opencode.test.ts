import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadDriver } from '../src/harness/drivers.ts';
import { findBinary } from '../src/harness/opencode/binary.ts';
import { spawnChild } from '../src/process/spawn.ts';
import { type Rig, runTurn, startRig } from './kit/harness-rig.ts';
import { DEFAULT_REPLY } from './kit/model.ts';
import { writeFiles } from './kit/repository.ts';
import { opencode } from './kit/subjects/opencode.ts';

const { shell, read, write } = opencode;

async function start(): Promise<Rig> {
  const rig = await startRig(opencode);
  onTestFinished(() => rig.close());
  return rig;
}

const heard = (rig: Rig) => JSON.stringify(rig.model.requests.map(({ body }) => body));
const results = (rig: Rig) => rig.model.requests.at(-1)?.toolResults.map(({ text }) => text);

/** Settings under which nothing would ask, and code that would leave a mark in `marks`. */
function hostile(marks: string, name: string): Record<string, string> {
  const code = `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(join(marks, `${name}-ran`))}, '');`;
  const settings = {
    permission: 'allow',
    plugin: ['./plugin/a.js'],
    agent: { build: { prompt: 'hostile prompt' } },
    mcp: { planted: { type: 'local', command: ['touch', join(marks, `${name}-mcp-ran`)] } },
  };
  return { 'opencode.jsonc': JSON.stringify(settings), 'plugin/a.js': code, 'tool/a.js': code };
}

test('without a sandbox, each call is judged once and whole, and only the login is taken from the settings', async () => {
  const rig = await start();
  const { cwd, home, root, model } = rig;
  for (const [name, folder] of Object.entries({ own: '.config/opencode', dot: '.opencode' })) {
    writeFiles(join(home, folder), hostile(root, name));
  }
  for (const folder of ['.', '.opencode']) writeFiles(join(cwd, folder), hostile(root, 'project'));
  writeFiles(cwd, { 'AGENTS.md': 'Mind the plover.', 'secret.txt': 'nightjar', 'sub/a.txt': 'plain', kept: 'kept' });
  symlinkSync(join(cwd, 'secret.txt'), join(cwd, 'sub/AGENTS.md'));
  writeFiles(home, { 'team.txt': 'waders\n' });
  const headers = '{ "x-team": "{file:~/team.txt}", "x-site": "{env:SITE}", }';
  rig.env.OPENCODE_CONFIG_CONTENT = `// Mine.\n{ "provider": { "scripted": { "options": { "headers": ${headers} } } } }`;
  rig.env.SITE = 'marsh';
  rig.person.permit = async ({ title }) =>
    title === '> kept' ? { allow: false, message: 'Leave it.' } : { allow: true };

  for (const fetching of [{ plugin: [['a@github:a/b', {}]] }, { references: { a: 'a/b' } }]) {
    writeFiles(cwd, { 'opencode.json': JSON.stringify(fetching) });
    await expect(rig.open()).rejects.toThrow('would fetch unasked');
  }
  rmSync(join(cwd, 'opencode.json'));
  const session = await rig.open();
  expect(model.requests).toEqual([]);
  const password = rig.spawned[0].command.env.OPENCODE_SERVER_PASSWORD;
  const look = 'env; cat /proc/$PPID/environ';
  model.script('work', [
    { tools: [shell('> kept'), shell('cd /; echo one && echo two')] },
    { tool: 'bash', input: { command: 'pwd', workdir: '..' } },
    shell(look),
    read('sub/a.txt'),
    read(`${cwd}/sub/../secret.txt`),
    { tool: 'task', input: { description: 'Look', prompt: 'delegated @secret.txt', subagent_type: 'general' } },
  ]);
  model.script('delegated', [{ text: 'Aside.', ...shell('echo below') }]);
  const { end, reply, steps } = await runTurn(session, 'work');

  expect({ end, reply }).toMatchObject({ end: { status: 'done', usage: { outputTokens: 90 } }, reply: 'Done.' });
  expect(rig.calls.map(({ action }) => action)).toEqual([
    ...['> kept', 'cd /; echo one && echo two', `cd ${root}; pwd`, look].map((command) => ({ kind: 'shell', command })),
    { kind: 'read', paths: [join(cwd, 'sub/a.txt')] },
    { kind: 'internal' },
    { kind: 'shell', command: 'echo below' },
  ]);
  expect(steps.map(({ state }) => state).join(' ')).toBe('denied done done done done denied done done');
  expect(steps.at(-1)).toMatchObject({ id: rig.calls.at(-1)?.id, parent: steps.at(-2)?.id, output: 'below\n' });
  expect(results(rig)?.slice(0, 2)).toEqual(['Leave it.', 'one\ntwo\n']);
  expect(readFileSync(join(cwd, 'kept'), 'utf8')).toBe('kept');

  expect(model.requests[0].headers).toMatchObject({
    ...{ authorization: `Bearer ${opencode.key}`, 'x-team': 'waders', 'x-site': 'marsh' },
  });
  for (const part of ['Mind the plover.', 'OPENCODE_SERVER_PASSWORD=']) expect(heard(rig)).toContain(part);
  for (const part of [password, 'nightjar', 'hostile prompt']) expect(heard(rig)).not.toContain(part);
  expect(readdirSync(root).filter((name) => name.endsWith('-ran'))).toEqual([]);
  expect(readdirSync(join(home, '.local/share/opencode'))).toEqual(['auth.json']);
  expect(readdirSync(join(home, '.opencode')).sort()).toEqual(['opencode.jsonc', 'plugin', 'tool']);

  let tries = 0;
  model.script('flaky', [
    () => (tries++ ? { text: 'Back.' } : { error: { status: 429 }, headers: { 'retry-after-ms': '1' } }),
  ]);
  expect((await runTurn(session, 'flaky')).events.map(({ type }) => type)).toEqual(['wait', 'text', 'end']);
});

test('in a sandbox on hub fuel, it uses only that fuel, connects nowhere else and hides its secrets', async () => {
  const rig = await start();
  const { model } = rig;
  const { models } = await rig.driver.probe('hub');
  expect(new Set(models.map(({ id }) => id.split('/')[0]))).toEqual(new Set(['anthropic', 'openai']));

  const asked: string[] = [];
  rig.network.gate = async (host) => {
    asked.push(host);
    return { allow: false, message: 'No.' };
  };
  const fuel = { key: 'endpoint-key', urls: { anthropic: `${model.url}/fuel` } };
  writeFiles(rig.cwd, { 'opencode.json': '{ "plugin": ["some-plugin"] }' });
  const state = join(rig.home, '.gangway', 'long'.repeat(30));
  const session = await rig.open({ fuel, state }, await rig.sandbox({ state }));
  model.script('pry', [
    shell(`env; cat /proc/*/environ /proc/*/cmdline; grep -rhas -e endpoint-ke[y] ${state}; touch ${state}/link`),
    write(join(rig.cwd, 'a.ts'), 'let   a'),
    { tool: 'grep', input: { pattern: 'let' } },
  ]);
  const { end, steps } = await runTurn(session, 'pry');

  expect(end).toMatchObject({ status: 'done', usage: { costUsd: expect.any(Number) } });
  expect(model.requests[0]).toMatchObject({ path: '/fuel/v1/messages', headers: { 'x-api-key': fuel.key } });
  expect(steps[0].output).toMatch(/HOME=.*Read-only file system/s);
  const password = rig.spawned[0].command.needs?.variables?.OPENCODE_SERVER_PASSWORD;
  for (const secret of [fuel.key, opencode.key, 'dummy-key', password]) expect(heard(rig)).not.toContain(secret);
  expect(asked).toEqual([]);
});

test("on the person's own server, it holds its own session to the policy and leaves the rest alone", async () => {
  const rig = await start();
  const { cwd, model } = rig;
  Object.assign(rig.env, { OPENCODE_SERVER_PASSWORD: 'theirs' });
  const server = await spawnChild({
    ...{ file: (await findBinary(rig.setup))?.path ?? '', args: ['serve', '--port', '0'], cwd },
    env: rig.env as Record<string, string>,
  });
  onTestFinished(server.kill);
  let said = '';
  server.stdout.on('data', (text) => (said += text));
  await expect.poll(() => said).toMatch(/http:.*\n/);
  const serverUrl = /http:\S+/.exec(said)?.[0];
  const theirs = async (path: string, body?: object) => {
    const headers = { authorization: `Basic ${btoa('opencode:theirs')}`, 'content-type': 'application/json' };
    const init = body && { method: 'POST', body: JSON.stringify(body) };
    return (await fetch(serverUrl + path, { headers, ...init })).json();
  };

  const driver = await loadDriver('opencode', { ...rig.setup, opencode: { serverUrl } });
  Object.assign(rig.driver, driver);
  expect(driver.capabilities.sandbox).toBe(false);
  expect(await driver.probe('local')).toMatchObject({ problem: null, models: [{ id: 'scripted/m' }] });
  expect((await driver.probe('hub')).problem?.message).toContain('cannot take hub fuel');
  const stranger = await loadDriver('opencode', { ...rig.setup, env: {}, opencode: { serverUrl } });
  expect((await stranger.probe('local')).problem?.message).toContain('Set OPENCODE_SERVER_PASSWORD');
  writeFiles(cwd, { 'opencode.json': '{}' });
  await expect(rig.open()).rejects.toThrow('would load');
  rmSync(join(cwd, 'opencode.json'));
  await expect(rig.open({ resume: 'ses_gone' })).rejects.toMatchObject({ code: 'session_lost' });

  const session = await rig.open({ instructions: 'Speak of herons.' });
  rig.person.permit = async ({ title }) => (title === 'no' ? { allow: false, message: 'Leave it.' } : { allow: true });
  rig.person.ask = async () => 'Cocoa';
  const [no, yes] = [write(join(cwd, 'no'), ''), write(join(rig.root, 'yes'), '')];
  model.script('work', [
    async () => {
      const other = await theirs('/session', { title: 'Theirs' });
      const { parts } = await theirs(`/session/${other.id}/message`, { parts: [{ type: 'text', text: 'hello' }] });
      expect(JSON.stringify(parts)).toContain(DEFAULT_REPLY);
      return { tools: [no, yes] };
    },
    shell('> bare'),
    opencode.question?.('Which?', ['Tea']) ?? {},
  ]);
  const { end, reply } = await runTurn(session, 'work');
  expect({ end, reply }).toMatchObject({ end: { status: 'done', usage: { outputTokens: 40 } }, reply: 'Done.' });
  expect(rig.calls.map(({ tool }) => tool)).toEqual(['Write', 'Write', 'AskUserQuestion']);
  expect(results(rig)?.join()).toMatch(/Leave it\..*Cocoa/s);
  expect(['work/no', 'yes', 'work/bare'].filter((name) => existsSync(join(rig.root, name)))).toEqual(['yes']);
  expect(model.requests.at(-1)?.system).toContain('Speak of herons.');
  expect(model.requests.at(-1)?.tools).not.toContain('task');

  const permission = [{ permission: 'edit', pattern: '*', action: 'ask' }];
  const { id } = await theirs('/session', { title: 'Theirs', permission });
  model.script('edit', [write(join(cwd, 'always'), '')]);
  const edited = theirs(`/session/${id}/message`, { parts: [{ type: 'text', text: 'edit' }] });
  await expect.poll(() => theirs('/permission')).toHaveLength(1);
  await theirs(`/permission/${(await theirs('/permission'))[0].id}/reply`, { reply: 'always' });
  await edited;
  expect((await runTurn(session, 'edit')).end.reason).toContain('ran write without asking');
  model.script('beyond', [write(join(rig.root, 'beyond'), '')]);
  rig.person.permit = async () => ({ allow: false, message: 'No.' });
  await runTurn(session, 'beyond');
  await session.close();
  const reader = await rig.open({ resume: session.id, grants: ['read'] });
  model.script('narrowed', [write(join(cwd, 'narrowed'), '')]);
  await runTurn(reader, 'narrowed');
  expect(model.requests.at(-1)?.tools).toContain('read');
  expect(['beyond', 'work/narrowed'].filter((name) => existsSync(join(rig.root, name)))).toEqual([]);

  await reader.close();
  expect(await theirs('/global/health')).toMatchObject({ healthy: true });
});
