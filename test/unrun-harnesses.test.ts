import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished } from 'vitest';
import { endOf, showStep } from '../src/harness/antigravity/translate.ts';
import { cursorCallOf } from '../src/harness/cursor/tool-call.ts';
import type { Rights, SessionSpec } from '../src/harness/driver.ts';
import { loadDriver } from '../src/harness/drivers.ts';
import { kiroCallOf } from '../src/harness/kiro/tools.ts';
import { Turn } from '../src/harness/turn.ts';
import { Grant } from '../src/protocol/agent.ts';
import { installVendors, LOGIN, play, VENDORS, type VendorId } from './kit/fake-vendor.ts';
import { type Rig, runTurn, startTurn } from './kit/harness-rig.ts';
import { isRunning, test as withRig } from './kit/harness-test.ts';
import { startStack } from './kit/stack.ts';
import { finish } from './kit/turns.ts';

const IDS = Object.keys(VENDORS) as VendorId[];
const CODING: Rights = {
  ...{ localTools: 'all', verify: [], sandboxed: true, prompts: true },
  grants: Grant.options.filter((grant) => grant !== 'verify'),
};
const ASSISTANT: Partial<Rights> = { localTools: 'none', grants: [] };
const HUB = { name: 'gangway', url: 'http://127.0.0.1:1/mcp', headers: { authorization: 'Bearer endpoint-key' } };

const test = withRig.extend<{ open: (id: VendorId, spec?: Partial<SessionSpec>) => ReturnType<Rig['open']> }>({
  open: async ({ rig }, use) => {
    installVendors(rig.home);
    await use(async (id, spec = {}) => {
      Object.assign(rig.driver, await loadDriver(id, rig.setup));
      const whole = { ...CODING, instructions: 'Be brief.', mcpServers: [HUB], ...spec };
      return rig.open(whole, whole.sandboxed ? await rig.sandbox() : undefined);
    });
  },
});

const reportOf = async (session: ReturnType<Rig['open']>) => JSON.parse((await runTurn(await session, 'hello')).reply);
const agyStep = (step_update: object) => ({ event: 'step_update', step_update });
const agyText = (text_delta: string, step_index = 1) =>
  agyStep({ step_index, step_type: 'agent_response', text_delta });
const agyEnd = (result: object) => ({ event: 'result', result });

test.for<[string, Partial<Rights>, cursor: string | null, antigravity: string | null]>([
  ['a coding agent', {}, null, null],
  ['no sandbox', { sandboxed: false }, 'sandbox on', 'sandbox on'],
  ['no sandbox and no prompts', { sandboxed: false, prompts: false }, 'sandbox on', 'sandbox on'],
  ['an assistant', ASSISTANT, 'coding mode', null],
  ['an assistant with no sandbox', { ...ASSISTANT, sandboxed: false }, 'coding mode', null],
  ['reading only', { grants: ['read'] }, null, null],
  ['editing and pushing', { grants: ['read', 'write', 'push', 'pr'] }, null, null],
  ['writing only', { grants: ['write'] }, 'Grant `read`', '`read` grant'],
  ['the network only', { grants: ['network'] }, 'Grant `read`', null],
  ['commands by name', { grants: ['read', 'shell'] }, null, 'forbidden list'],
  ['commits', { grants: ['read', 'write', 'commit'] }, null, 'forbidden list'],
  ['commands that verify', { grants: Grant.options, verify: ['make'] }, null, 'forbidden list'],
  ['Read alone', { localTools: ['Read'] }, 'Add Glob, Grep, Agent', 'Add Glob, Grep to'],
  ['Edit without Write', { localTools: ['Read', 'Glob', 'Grep', 'Agent', 'Edit'] }, 'Add Write', 'Add Write'],
  ['a listed shell', { localTools: ['Read', 'Glob', 'Grep', 'Agent', 'Bash'] }, null, 'forbidden list'],
])('takes %s, or says why not', async ([, rights, cursor, antigravity]) => {
  const setup = { env: {}, installs: '', scratch: '', opencode: {}, acp: {} };
  const drivers = await Promise.all(IDS.map((id) => loadDriver(id, setup)));
  expect(drivers.map((driver) => driver.refuses?.({ ...CODING, ...rights }) ?? null)).toEqual(
    [cursor, null, antigravity].map((words) => words && expect.stringContaining(words)),
  );
});

test("never runs an `agent` that is not Cursor's", async ({ rig }) => {
  await rig.write('home/.local/bin/agent', `#!/bin/sh\ntouch ${rig.root}/ran; echo 2026.12.01`, 0o700);
  const { problem } = await (await loadDriver('cursor', rig.setup)).probe('local');
  expect([problem?.message, existsSync(join(rig.root, 'ran'))]).toEqual([expect.stringMatching(/not found/), false]);
});

describe.each(IDS)('%s', (id) => {
  test('says when it is logged out or too old, and starts nothing that could wait for a browser', async ({
    rig,
    open,
  }) => {
    const program = `home/${VENDORS[id].program}`;
    const driver = await loadDriver(id, rig.setup);
    const models =
      id === 'cursor'
        ? [
            { id: 'auto', label: 'Auto' },
            { id: 'gpt-5', label: 'GPT-5' },
          ]
        : [];
    expect(await driver.probe('local')).toMatchObject({ problem: null, loggedOut: null, source: 'own', models });

    rmSync(join(rig.home, VENDORS[id].login));
    const log = await rig.write(`${program}.log`, '');
    expect((await driver.probe('local')).loggedOut).not.toBeNull();
    await expect(open(id)).rejects.toMatchObject({ code: 'logged_out' });
    const check = { cursor: ['status'], kiro: ['whoami'], antigravity: [] }[id];
    expect([...new Set(readFileSync(log, 'utf8').trim().split('\n'))]).toEqual(['--version', ...check]);

    await rig.write(`${program}.version`, '1.0.0');
    expect((await driver.probe('local')).problem?.command).toMatch(/ update$/);
    expect([rig.spawned, readdirSync(rig.root).filter((name) => name.startsWith(id))]).toEqual([[], []]);
  });

  test('does not start in a folder whose settings it would obey', async ({ rig, open }) => {
    const file = { cursor: '.cursor/hooks.json', kiro: '.kiro/settings/mcp.json', antigravity: '.agents/hooks.json' }[
      id
    ];
    const session = await open(id);
    expect(session.stale()).toBe(false);
    const path = await rig.write(`work/${file}`, '{}');
    expect(session.stale()).toBe(true);
    await Promise.all([rig.write('work/.git/HEAD', ''), rig.write('work/sub/a', '')]);
    await expect(open(id, { cwd: join(rig.cwd, 'sub') })).rejects.toThrow(`${path} can run commands`);
  });

  test('streams past what it does not know, and stops', async ({ rig, open }) => {
    const text = id === 'antigravity' ? agyText('So far') : { say: 'So far' };
    const turn = startTurn(await open(id), play('a stray line', text, 'hang'));
    await expect.poll(turn.reply).toBe('So far');
    turn.stop();
    const { end, events } = await turn.finished;
    expect(end.status).toBe('stopped');
    expect(events).toContainEqual({ type: 'unknown', line: 'a stray line' });
    if (id === 'antigravity') expect(await isRunning(rig.spawned[0].child.pid)).toBe(false);
  });
});

describe('Cursor Agent', () => {
  test('gets its rules and its login, and leaves the folder alone', async ({ rig, open }) => {
    await rig.write('work/.claude/settings.json', '{"permissions":{"deny":["Bash"]}}');
    const coding = await reportOf(open('cursor', { model: 'gpt-5' }));
    expect(coding).toMatchObject({
      args: ['--disable-project-configs', '--disable-auto-update', '--trust', '--model', 'gpt-5', 'acp'],
      prompt: expect.stringMatching(/Be brief.*hello/s),
      settings: { approvalMode: 'allowlist', permissions: { allow: [] } },
      ...{ login: LOGIN, command: 'ran\n' },
    });
    expect(coding.settings.permissions.deny).toContain(`Write(${rig.cwd}/.vscode/**)`);
    expect(coding.settings.permissions.deny).not.toContain('Write(**)');

    const reading = await reportOf(open('cursor', { grants: ['read'] }));
    expect(reading.args.join(' ')).toContain('--mode plan');
    expect(reading.settings.permissions.deny).toContain('Write(**)');
    expect([readdirSync(rig.cwd), rig.calls.length]).toEqual([['.claude'], 0]);

    await rig.write('work/.claude/settings.json', '{"permissions":{"allow":["Bash"]}}');
    await expect(open('cursor')).rejects.toMatchObject({ code: 'folder_settings' });
  });

  test('brings commands, fetches and MCP calls to the policy, and is ended if a command does not ask', async ({
    rig,
    open,
  }) => {
    rig.person.permit = async ({ tool }) => (tool === 'Bash' ? { allow: false, message: 'No.' } : { allow: true });
    const shell = { sessionUpdate: 'tool_call', kind: 'execute', rawInput: { command: 'npm publish' } };
    const script = play(
      { sessionUpdate: 'tool_call', toolCallId: 'e', kind: 'edit', status: 'completed', rawInput: { path: 'a' } },
      { ...shell, toolCallId: '1' },
      { ask: { toolCallId: '1', title: '`npm publish`' } },
      { ask: { toolCallId: '2', kind: 'fetch', title: 'Fetch https://example.com/a' } },
      { ask: { toolCallId: '3', kind: 'other', title: 'gangway-post: post' } },
      { ...shell, toolCallId: '4', status: 'completed' },
    );
    const { reply, end } = await runTurn(await open('cursor'), script);
    expect(reply.replace(/\s/g, '')).toBe('reject_once;allow_once;allow_once;');
    expect(rig.calls.map(({ action }) => action)).toEqual([
      { kind: 'shell', command: 'npm publish' },
      { kind: 'web', url: 'https://example.com/a' },
      { kind: 'mcp', server: 'gangway', tool: 'post' },
    ]);
    expect(end).toMatchObject({ status: 'failed', reason: expect.stringContaining('without asking') });
  });

  test('shows its plan without agreeing to it, and puts its questions to the person', async ({ rig, open }) => {
    const said = ['Tea', 'Cocoa, please'];
    rig.person.ask = async () => said.shift();
    const questions = [{ id: 'q', prompt: 'Which?', options: [{ id: 't', label: 'Tea' }] }];
    const question = { method: 'cursor/ask_question', params: { toolCallId: '1', questions } };
    const plan = { method: 'cursor/create_plan', params: { toolCallId: '2', plan: 'Boil water.', todos: [] } };
    const { reply } = await runTurn(await open('cursor'), play(question, question, plan));
    expect(reply).toContain('"answers":[{"questionId":"q","selectedOptionIds":["t"]}]');
    expect(reply).toMatch(/"skipped".*Which\? Cocoa, please.*Boil water\..*"rejected"/s);
  });
});

describe('Kiro', () => {
  test('gets only the tools that the turn allows, and trusts none', async ({ rig, open }) => {
    const coding = await reportOf(open('kiro', { model: 'auto' }));
    expect(coding).toMatchObject({
      args: ['acp', '--agent-engine', 'v2', '--agent', coding.settings.name, '--model', 'auto'],
      settings: { allowedTools: [], includeMcpJson: false, prompt: expect.stringContaining('Be brief.') },
      ...{ login: LOGIN, command: 'ran\n' },
    });
    expect(coding.settings.tools.join()).toBe('read,glob,grep,write,shell,web_fetch,web_search,@gangway');
    const custom = await reportOf(open('kiro', { localTools: ['Read', 'Edit'], grants: ['read'], sandboxed: false }));
    expect(custom).toMatchObject({ login: LOGIN, settings: { tools: ['read', '@gangway'] } });
    const assistant = await reportOf(open('kiro', ASSISTANT));
    expect(assistant.settings).toMatchObject({ tools: ['@gangway'], resources: [] });
    expect(assistant.cwd).not.toBe(rig.cwd);
    await expect(open('kiro', { cwd: rig.home, sandboxed: false })).rejects.toThrow('holds credentials');
  });

  test('brings each call to the policy, and is ended if a change does not ask', async ({ rig, open }) => {
    const call = (toolCallId: string, kiro: object, rawInput: object) => ({
      ...{ sessionUpdate: 'tool_call', toolCallId, rawInput },
      _meta: { kiro },
    });
    const asked = [
      call('1', { toolName: 'shell' }, { command: 'rm -r a', working_dir: '/etc' }),
      call('2', { toolName: 'read' }, { operations: [{ path: 'a' }, { image_paths: ['/b.png'] }] }),
      call('3', { toolName: 'write' }, { command: 'create', path: 'c' }),
      call('4', { toolName: 'grep' }, { pattern: 'key', path: '~', include: 'id_rsa' }),
      call('5', { toolName: 'shell', mcpServerName: 'gangway' }, { command: 'ls' }),
      call('6', { toolName: 'aws' }, {}),
    ];
    const script = play(
      ...asked.flatMap((update) => [update, { ask: { toolCallId: update.toolCallId } }]),
      { ...call('7', { toolName: 'read' }, { path: 'a' }), status: 'completed' },
      { ...call('8', { toolName: 'write' }, { path: 'd' }), status: 'completed' },
    );
    const { end } = await runTurn(await open('kiro'), script);
    expect(rig.calls.map(({ tool, action }) => [tool, action])).toEqual([
      ['Bash', { kind: 'shell', command: expect.stringMatching(/^cd '?\/etc.*rm -r a/s) }],
      ['Read', { kind: 'read', paths: [join(rig.cwd, 'a'), '/b.png'] }],
      ['Write', { kind: 'write', paths: [join(rig.cwd, 'c')] }],
      ['Grep', { kind: 'read', paths: [rig.home] }],
      ['mcp__gangway__shell', { kind: 'mcp', server: 'gangway', tool: 'shell' }],
      ['aws', { kind: 'unknown' }],
    ]);
    expect(end.reason).toContain('ran Edit (d) without asking');
  });
});

describe('Antigravity', () => {
  test('gets its prompt on its input, no commands, and a login that goes with the process', async ({ rig, open }) => {
    const session = await open('antigravity');
    const { reply, events } = await runTurn(session, 'hello');
    const coding = JSON.parse(reply);
    expect(coding).toMatchObject({ prompt: 'Be brief.\n\nhello', login: LOGIN });
    expect(coding.args.join(' ')).toMatch(/^--input-format stream-json .* --mode accept-edits --sandbox$/);
    expect(coding.settings.mcpServers).toEqual({ gangway: { serverUrl: HUB.url, headers: HUB.headers } });
    expect(coding.settings.permissions.deny).toEqual(
      expect.arrayContaining(['command(*)', `write_file(${rig.cwd}/.agents)`]),
    );
    expect(events[0]).toEqual({ type: 'notice', text: expect.stringContaining('runs none') });
    expect(session.stale()).toBe(true);
    await session.closed;
    expect(existsSync(join(rig.spawned[0].command.env.HOME, VENDORS.antigravity.login))).toBe(false);

    const { args, cwd, settings } = await reportOf(open('antigravity', { ...ASSISTANT, sandboxed: false }));
    expect([args.slice(-2), cwd === rig.cwd]).toEqual([['--mode', 'plan'], false]);
    expect(settings.permissions).toEqual({
      allow: ['mcp(gangway/*)'],
      deny: expect.arrayContaining(['command(*)', 'read_file(*)', 'write_file(*)', 'read_url(*)']),
    });
    const tools = ['run_command', 'search_web', 'invoke_subagent', 'view_file', 'call_mcp_tool'];
    const left = ({ matcher }: { matcher: string }) => tools.filter((tool) => !new RegExp(matcher).test(tool));
    expect([left(coding.settings.hook), left(settings.hook)]).toEqual([tools.slice(1), ['call_mcp_tool']]);
    expect(JSON.parse(execSync(settings.hook.hooks[0].command).toString()).decision).toBe('deny');
  });

  test('shows plain text, steps and usage, and tells failures apart', async ({ open }) => {
    const run = async (...messages: unknown[]) => runTurn(await open('antigravity'), play(...messages));
    const tool = (step_index: number, state: string, tool_name: string, parameters: object) =>
      agyStep({ step_index, state, step_type: 'tool', tool_name, tool_info: { parameters } });
    const done = await run(
      agyText('\x1b[1mRead\x1b[0m'),
      agyText('ing.'),
      tool(2, 'ACTIVE', 'view_file', { AbsolutePath: 'a.txt' }),
      tool(2, 'DONE', 'view_file', { AbsolutePath: 'a.txt' }),
      tool(3, 'ERROR', 'run_command', { CommandLine: 'ls' }),
      agyText('Done.', 4),
      agyEnd({ status: 'SUCCESS', response: 'Done.', usage: { input_tokens: 9, output_tokens: 2, total_tokens: 11 } }),
    );
    expect(done).toMatchObject({
      reply: 'Reading.\n\nDone.',
      steps: [
        { tool: 'Read', title: 'a.txt', state: 'done' },
        { tool: 'Bash', title: 'ls', state: 'failed' },
      ],
      end: { status: 'done', usage: { inputTokens: 9, outputTokens: 2 } },
    });
    expect((await run(agyEnd({ status: 'SUCCESS', response: 'Whole.' }))).reply).toBe('Whole.');
    expect((await run({ exit: 3 })).end).toMatchObject({ status: 'interrupted', cause: 'crash' });
    const results = [
      { status: 'ERROR', error: 'authentication failed or timed out' },
      { status: 'ERROR', error: 'Individual quota reached.' },
      { status: 'ERROR', response: 'RESOURCE_EXHAUSTED' },
      { status: 'SUCCESS', finished_reason: 'print_timeout' },
    ];
    expect(results.map(endOf).map(({ status, cause }) => cause ?? status)).toEqual([
      'login',
      'limit',
      'failed',
      'failed',
    ]);
  });
});

test('no message of theirs makes a driver throw', () => {
  const keys = ['kind', 'title', 'rawInput', '_meta', 'kiro', 'toolName', 'path', 'operations', 'step_type', 'state'];
  const words = fc.constantFrom('tool', 'agent_response', 'DONE', 'read', 'grep', 'glob', 'shell', 'fetch', 'other');
  const key = fc.constantFrom(...keys, 'tool_info', 'parameters', 'text_delta', 'usage', 'error');
  const scene = { cwd: '/a', home: '/h', servers: ['gangway'] };
  const property = fc.property(fc.object({ key, values: [words, fc.jsonValue()] }), (message) => {
    for (const read of [cursorCallOf, kiroCallOf]) read(message, scene);
    showStep(new Turn(), message, scene);
    endOf(message);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a protected file that Cursor or Antigravity writes without asking is moved out, turn after turn', async () => {
  const stack = await startStack();
  onTestFinished(() => stack.close());
  installVendors(stack.env.HOME as string);
  await stack.cli(['lanes', 'online', 'cursor', 'antigravity']);
  for (const id of ['cursor', 'antigravity']) {
    const folder = stack.folder();
    await stack.cli(['agent', 'add', id, '--harness', id, '--mode', 'coding', '--cwd', folder]);
    const first = await finish(stack, id, 'remember the walrus');
    expect(first.end).toMatchObject({ status: 'done' });
    const second = await finish(stack, id, play({ write: '.envrc' }, { write: 'a.txt' }), first.conversation);
    expect([second.end.status, readdirSync(folder)]).toEqual(['done', ['a.txt']]);
    expect(second.all('notice').map(({ text }) => text)).toContainEqual(expect.stringContaining('.envrc'));
    if (id === 'antigravity') expect((await finish(stack, id, 'and', first.conversation)).text()).toContain('walrus');
  }
});
