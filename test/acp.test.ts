import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { endOf, endOfError, usageOf } from '../src/harness/acp/ending.ts';
import { Translator } from '../src/harness/acp/translate.ts';
import type { Rights } from '../src/harness/driver.ts';
import { loadDriver } from '../src/harness/drivers.ts';
import { readError, readUpdate } from '../src/harness/gemini/signals.ts';
import { toolCallOf } from '../src/harness/gemini/tool-call.ts';
import { Turn } from '../src/harness/turn.ts';
import { Grant } from '../src/protocol/agent.ts';
import { StepEvent, Usage } from '../src/protocol/events.ts';
import { attempt } from './kit/attempt.ts';
import { runTurn, startRig, startTurn } from './kit/harness-rig.ts';
import { writeFiles } from './kit/repository.ts';
import { startStack } from './kit/stack.ts';
import { claudeCode } from './kit/subjects/claude-code.ts';
import { opencode } from './kit/subjects/opencode.ts';
import { HARNESS_MODULES } from './kit/subjects/subject.ts';

async function startFake(...args: string[]) {
  const rig = await startRig({ ...claudeCode, id: 'fake' });
  onTestFinished(() => rig.close());
  const script = new URL('./kit/fake-acp.mjs', import.meta.url).pathname;
  rig.setup.acp.fake = { command: 'node', args: [script, ...args], env: [], providers: [], read: [] };
  return rig;
}

test('runs a real ACP command from the config in the sandbox, and ends a turn in which it changes a file unasked', async () => {
  const quiet = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map(
    (name) => `OPENCODE_DISABLE_${name}`,
  );
  const env = {
    ...Object.fromEntries(quiet.map((name) => [name, '1'])),
    OPENCODE_PURE: '1',
    npm_config_offline: 'true',
  };
  const stack = await startStack({ env: { ...env, MINE_KEY: 'key-of-my-agent', OPENCODE_CONFIG: 'unset' } });
  onTestFinished(() => stack.close());
  const [folder, own] = [stack.folder(), stack.folder()];
  const options = { baseURL: `${stack.model.url}/v1`, apiKey: '{env:MINE_KEY}' };
  const settings = {
    model: 'scripted/m',
    enabled_providers: ['scripted'],
    provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { m: {}, chosen: {} } } },
    permission: { '*': 'ask', edit: 'allow' },
    experimental: { continue_loop_on_deny: true },
    agent: { title: { disable: true } },
  };
  writeFiles(own, { 'opencode.json': JSON.stringify(settings) });
  stack.env.OPENCODE_CONFIG = join(own, 'opencode.json');
  const mine = {
    command: join(HARNESS_MODULES, `opencode-${process.platform}-${process.arch}/bin/opencode`),
    args: ['acp'],
    env: [...Object.keys(env), 'MINE_KEY', 'OPENCODE_CONFIG'],
    providers: [stack.model.url],
    read: [own],
  };
  const agents = { dev: { cwd: folder, prompts: false }, careful: { cwd: folder } };
  writeFileSync(stack.home.config, JSON.stringify({ acp: { mine }, agents }));
  await stack.restart();
  const harnesses = [{ harness: 'mine', model: 'scripted/chosen' }];
  for (const name of ['dev', 'careful']) {
    await stack.call('POST /agents', {
      body: { name, harnesses, mode: 'coding', cwd: folder, charter: 'Speak of herons.' },
    });
  }
  expect((await attempt(stack, 'careful', [])).end).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('"prompts": false'),
  });

  const first = await attempt(stack, 'dev', [
    opencode.shell('echo "[$MINE_KEY]" $((6 * 7))'),
    opencode.shell('echo {} > .mcp.json'),
    { tool: 'gangway_read_messages' },
  ]);
  expect(first.end).toMatchObject({ status: 'done', reply: 'Done.' });
  expect([...new Map(first.all('step').map((step) => [step.id, step])).values()]).toMatchObject([
    { tool: 'Bash', title: 'echo "[$MINE_KEY]" $((6 * 7))', state: 'done' },
    { tool: 'Bash', state: 'denied' },
    { tool: 'mcp__gangway__read_messages', state: 'done' },
  ]);
  expect(first.results[0]?.text).toContain('[] 42');
  expect(stack.model.requests.at(-1)).toMatchObject({
    model: 'chosen',
    headers: { authorization: 'Bearer key-of-my-agent' },
    prompt: expect.stringContaining('Speak of herons.'),
  });

  const { conversation } = first;
  const steps = [opencode.write(join(folder, '.envrc'), ''), opencode.shell('touch later')];
  expect((await attempt(stack, 'dev', steps, { conversation })).end).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('ran Write (.envrc) without asking'),
  });
  expect(['later', '.envrc'].filter((name) => existsSync(join(folder, name)))).toEqual([]);

  const resumed = await attempt(stack, 'dev', [{ text: 'Back.' }], { conversation });
  expect([resumed.end.reply, resumed.all('step'), resumed.all('notice')]).toEqual(['Back.', [], []]);
  expect(JSON.stringify(stack.model.requests.at(-1)?.body)).toContain('[] 42');
});

test('takes only the turns that the sandbox alone can hold', async () => {
  const { refuses } = await loadDriver('mine', { env: {}, installs: '', scratch: '', opencode: {}, acp: {} });
  const held: Rights = { localTools: 'all', grants: Grant.options, verify: [], sandboxed: true, prompts: false };
  const cases: [Partial<Rights>, string | undefined][] = [
    [{}, undefined],
    [{ prompts: true, grants: ['read', 'shell', 'network'] }, undefined],
    [{ prompts: true }, '"prompts": false'],
    [{ prompts: true, grants: ['read', 'shell', 'commit'] }, '"prompts": false'],
    [{ sandboxed: false }, 'only in the sandbox'],
    [{ localTools: 'none' }, 'coding mode'],
    [{ localTools: ['Bash'] }, 'coding mode'],
    [{ grants: ['read', 'write'] }, 'Grant `read` and `shell`'],
  ];
  expect(cases.map(([rights]) => refuses?.({ ...held, ...rights }))).toEqual(
    cases.map(([, mend]) => mend && expect.stringContaining(mend)),
  );
});

test('rides out a banner and what it does not know, never allows for good, and ends one that will not stop', async () => {
  const rig = await startFake();
  const mcpServers = [{ name: 'gangway', url: 'http://127.0.0.1/unused', headers: {} }];
  const session = await rig.open({ instructions: 'Be brief.', mcpServers });
  const { end, reply, events } = await runTurn(session, 'go');
  expect([end.status, JSON.parse(reply)]).toEqual([
    'done',
    ['<instructions>\nBe brief.\n</instructions>\n\ngo', -32601, 'cancelled'],
  ]);
  expect(events.map(({ type }) => type).slice(0, 4)).toEqual(['notice', 'unknown', 'unknown', 'unknown']);
  expect(rig.calls).toMatchObject([{ tool: 'Bash', action: { command: 'cd /srv && {\nrm x\n}' } }]);
  expect(JSON.parse((await runTurn(session, ' /clear')).reply)[0]).toBe('The message:\n /clear');

  const hung = startTurn(session, 'hang');
  await expect.poll(hung.reply).toBe('Busy.');
  hung.stop();
  expect((await hung.finished).end.status).toBe('stopped');
  await session.closed;
  await expect(rig.open({ resume: session.id })).rejects.toMatchObject({ code: 'session_lost' });
});

test('says what to mend when the command wants a login, dies, or is missing', async () => {
  const rig = await startFake('logged-out');
  await expect(rig.open()).rejects.toMatchObject({
    code: 'logged_out',
    message: expect.stringContaining('acp.fake.env'),
  });
  rig.setup.acp.fake.args = ['-e', 'console.error("No such flag"); process.exit(2)'];
  await expect(rig.open()).rejects.toThrow('No such flag');
  rig.setup.acp.fake.command = 'absent';
  expect((await rig.driver.probe('local')).problem?.message).toContain('acp.fake.command');
});

test('no message from an agent makes a translator throw, or a step that the hub would refuse', () => {
  const words = ['tool_call', 'tool_call_update', 'agent_message_chunk', 'agent_thought_chunk', 'text', 'diff'];
  words.push(
    'pending',
    'completed',
    'failed',
    'execute',
    'read',
    'search',
    'edit',
    'fetch',
    'gangway_ask',
    'x'.repeat(999),
  );
  const keys = ['type', 'text', 'content', 'path', 'command', 'args', 'cwd', 'url', 'glob', 'inputTokens', 'retry'];
  const key = fc.constantFrom(...keys);
  const value = fc.anything({ key, maxDepth: 3, values: [fc.constantFrom(...words, null), fc.string(), fc.double()] });
  const facts = fc.record({
    name: fc.constantFrom('run_shell_command', 'glob', 'read_file'),
    input: value,
    command: value,
  });
  const content = fc.oneof(
    value,
    facts.map((told) => [{ content: { text: JSON.stringify(told) } }]),
  );
  const word = fc.oneof(fc.constantFrom(...words), value);
  const message = fc.record({
    ...{ sessionUpdate: word, status: word, kind: word, title: word, toolCallId: word, code: word, message: word },
    ...{ content, rawInput: value, locations: value, usage: value, _meta: value },
  });
  const property = fc.property(fc.array(message), fc.boolean(), (messages, gemini) => {
    const preset = gemini ? { toolCall: toolCallOf, readUpdate } : {};
    const translator = new Translator(new Turn(), preset, { cwd: '/project', home: '/home', servers: ['gangway'] });
    for (const fields of messages) {
      translator.read(fields, '');
      StepEvent.parse({ ...translator.asked(fields), type: 'step', state: 'running' });
      Usage.optional().parse(usageOf(fields));
      for (const end of [endOf('', fields), readError(fields, '') ?? endOfError('', fields, '')])
        expect(end.type).toBe('end');
    }
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});
