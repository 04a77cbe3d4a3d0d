import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { DEAF, Rpc } from '../src/harness/rpc.ts';
import { type Child, spawnChild } from '../src/process/spawn.ts';
import type { Stack } from '../test/kit/stack.ts';
import { HARNESS_MODULES } from '../test/kit/subjects/subject.ts';

/** Says hello to a harness that has just been started, and resolves at the first token. */
type Greeting = (child: Child, cwd: string) => Promise<unknown>;

const platform = `${process.platform}-${process.arch}`;
const text = [{ type: 'text', text: 'Hello' }];

function firstNotice(rpc: Rpc, wanted: (method: string, line: string) => boolean): Promise<void> {
  return new Promise((resolve) => {
    rpc.listener = { ...DEAF, notified: (method, _, line) => wanted(method, line) && resolve() };
  });
}

const codex: Greeting = async (child, cwd) => {
  const rpc = new Rpc(child);
  const token = firstNotice(rpc, (method) => method === 'item/agentMessage/delta');
  await rpc.request('initialize', { clientInfo: { name: 'bench', version: '1' } });
  rpc.notify('initialized');
  const { thread } = (await rpc.request('thread/start', { cwd })) as { thread: { id: string } };
  await Promise.all([token, rpc.request('turn/start', { threadId: thread.id, input: text })]);
};

const gemini: Greeting = async (child, cwd) => {
  const rpc = new Rpc(child);
  const token = firstNotice(rpc, (_, line) => line.includes('agent_message_chunk'));
  await rpc.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await rpc.request('session/new', { cwd, mcpServers: [] });
  await Promise.race([token, rpc.request('session/prompt', { sessionId, prompt: text })]);
};

const opencode: Greeting = async (child) => {
  let url: string | undefined;
  while (!url) url = /http:\/\/127\.0\.0\.1:\d+/.exec(String(await once(child.stdout, 'data')))?.[0];
  const post = (path: string, body: object) =>
    fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
  const events = await fetch(`${url}/event`);
  const { id } = await (await post('/session', { title: 'Bench' })).json();
  await post(`/session/${id}/prompt_async`, { parts: text });
  for await (const chunk of events.body ?? []) if (Buffer.from(chunk).includes('message.part.delta')) return;
};

const vendor = join(HARNESS_MODULES, `@openai/codex-${platform}/vendor`);

/** The native programs, with no launcher before them. */
const BARE: Record<string, [Greeting, ...string[]]> = {
  codex: [codex, join(vendor, readdirSync(vendor)[0], 'bin/codex'), 'app-server'],
  opencode: [opencode, join(HARNESS_MODULES, `opencode-${platform}/bin/opencode`), 'serve', '--port'],
  gemini: [gemini, process.execPath, join(HARNESS_MODULES, '.bin/gemini'), '--acp'],
};

/** The milliseconds from a harness's own cold start to its first token, in the stack's environment. */
export async function coldStart(id: string, stack: Stack, cwd: string): Promise<number> {
  const [greet, file, ...args] = BARE[id];
  // Given 0, it takes the same port each time, and `fetch` would try the last one's connection.
  if (id === 'opencode') args.push(await freePort());
  const start = performance.now();
  const child = await spawnChild({ file, args, cwd, env: stack.env as Record<string, string> });
  try {
    await greet(child, cwd);
    return performance.now() - start;
  } finally {
    await child.kill();
  }
}

export async function freePort(): Promise<string> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return String(port);
}
