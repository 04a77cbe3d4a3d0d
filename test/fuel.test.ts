import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Endpoint } from '../src/device/warm/endpoint.ts';
import { hideKey, spellingsOf } from '../src/hub/fuel/hide-key.ts';
import { MODEL_CALL_BYTES } from '../src/protocol/gateway.ts';
import { contentsOf, projectServer } from './kit/database.ts';
import { startTestHub } from './kit/hub.ts';
import { heldText } from './kit/model.ts';
import { issueCertificate } from './kit/network-hub.ts';
import { serve, startConnectProxy } from './kit/network-proxies.ts';
import { startPair } from './kit/pair.ts';
import { startStack } from './kit/stack.ts';
import { claudeCode } from './kit/subjects/claude-code.ts';
import { codex } from './kit/subjects/codex.ts';
import { opencode } from './kit/subjects/opencode.ts';
import { ask, finish, watch } from './kit/turns.ts';

const KEY = 'sk-hub/0123456789-abcdefghij';
const SSE = { 'content-type': 'text/event-stream' };
const events = (...all: object[]) => all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

/** A real endpoint and a real hub with a claimed turn, between a harness and a provider that the test plays. */
async function startGateway() {
  const hub = await startTestHub();
  const provider = createServer();
  const endpoint = new Endpoint('0');
  onTestFinished(() => {
    endpoint.close();
    return hub.close();
  });
  const url = `http://127.0.0.1:${await serve(provider)}`;
  await hub.call('PUT /fuel/:id', { id: 'anthropic', body: { key: KEY, url: `${url}/a/v1/` } });
  await hub.call('PUT /fuel/:id', { id: 'openai', body: { key: KEY, url } });
  await hub.call('POST /agents', { body: { name: 'ada' } });
  const device = await hub.connect();
  await hub.call('POST /ask', { body: { agent: 'ada', text: 'go' } });
  const run = await device.next('run');
  const turn = { token: run.token as string | undefined, signal: new AbortController().signal };
  const { port, fuel } = await endpoint.grant(new Map(), {
    providers: ['anthropic', 'openai'],
    hub: () => (turn.token ? { address: { url: hub.url, token: turn.token }, signal: turn.signal } : undefined),
  });

  function open(path = 'anthropic/v1/messages', headers: object = { authorization: `Bearer ${fuel?.key}` }) {
    const outgoing = request({
      host: '127.0.0.1',
      port,
      method: 'POST',
      path: `/gateway/${path}`,
      headers: { ...headers },
    });
    const answer = new Promise<IncomingMessage>((resolve) => outgoing.on('response', resolve));
    return { outgoing: outgoing.on('error', () => {}), answer };
  }
  const arrival = () => once(provider, 'request') as Promise<[IncomingMessage, ServerResponse]>;
  async function call(path?: string, headers?: object, body: string | Buffer = '{}') {
    const { outgoing, answer } = open(path, headers);
    outgoing.end(body);
    const response = await answer;
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  async function answered(status: number, headers: Record<string, string>, body: string, path?: string) {
    const got = call(path);
    const [seen, response] = await arrival();
    response.writeHead(status, headers).end(body);
    return { ...(await got), seen };
  }
  return { hub, device, run, turn, provider, key: fuel?.key, open, arrival, call, answered };
}

test('a call streams both ways with the key and the listed headers only, and ends when either side leaves', async () => {
  const { hub, device, run, key, open, arrival } = await startGateway();
  async function underWay() {
    const sent = { 'x-api-key': key, 'anthropic-beta': 'b', cookie: 'c', 'openai-project': 'p' };
    const { outgoing, answer } = open('anthropic/v1/messages?beta=true', sent);
    outgoing.write('{');
    const [seen, response] = await arrival();
    expect(String((await once(seen, 'data'))[0])).toBe('{');
    outgoing.end('}');
    response
      .writeHead(200, { ...SSE, 'anthropic-ratelimit-tokens-remaining': '7', 'set-cookie': 'a=b' })
      .write('one\n');
    const got = await answer;
    expect(String((await once(got, 'data'))[0])).toBe('one\n');
    return { seen, response, got };
  }

  const first = await underWay();
  expect(first.seen.url).toBe('/a/v1/messages?beta=true');
  expect(first.seen.headers).toMatchObject({ 'x-api-key': KEY, 'anthropic-beta': 'b' });
  expect(JSON.stringify(first.seen.headers)).not.toMatch(/gw[et]_|cookie|openai-project/);
  expect(first.got.headers['anthropic-ratelimit-tokens-remaining']).toBe('7');
  expect(first.got.headers['set-cookie']).toBeUndefined();
  first.got.destroy();
  await once(first.response, 'close');

  const broken = await underWay();
  broken.response.destroy();
  await expect(text(broken.got)).rejects.toThrow('aborted');

  const outlived = await underWay();
  device.emit(run, 1, { type: 'end', status: 'stopped' });
  await Promise.all([once(outlived.response, 'close'), expect(text(outlived.got)).rejects.toThrow('aborted')]);
  expect((await hub.call('GET /turns/:id', { id: run.turn })).status).toBe('stopped');
});

test("no answer shows a device the key, and only a running turn's model calls pass", async () => {
  const { turn, key, call, answered, provider, open } = await startGateway();
  const quoted = await answered(429, { 'retry-after': '3', 'request-id': KEY }, `No credit on ${KEY}.`);
  expect(quoted).toMatchObject({ status: 429, body: 'No credit on [hub key].', headers: { 'retry-after': '3' } });
  expect(quoted.headers['request-id']).toBeUndefined();
  const again = await answered(200, {}, '{}');
  expect(again.seen.socket).toBe(quoted.seen.socket);
  const refused = await answered(401, {}, 'Wrong key: sk-hub/01***ghij');
  expect(refused).toMatchObject({ status: 401, body: expect.stringContaining('Settings > Fuel') });
  expect(refused.body).not.toContain('ghij');
  expect((await answered(307, { location: '/elsewhere' }, '')).body).toContain('redirects');
  expect((await answered(200, { 'content-encoding': 'gzip' }, '')).body).toContain('compresses');

  const reached: unknown[] = [];
  provider.on('request', ({ url }) => reached.push(url));
  for (const path of [
    'anthropic/v1/files',
    'anthropic/v1/messages/../files',
    'openai/v1/messages',
    'other/v1/messages',
  ])
    expect((await call(path)).status, path).toBe(404);
  expect((await call(undefined, { authorization: `Bearer ${turn.token}` })).status).toBe(403);
  const large = Buffer.alloc(MODEL_CALL_BYTES + 1);
  expect(await call(undefined, undefined, large)).toMatchObject({
    status: 413,
    body: expect.stringContaining('32 MiB'),
  });
  expect(reached).toEqual([]);

  provider.on('request', (seen) => seen.resume());
  const unannounced = open(undefined, { 'x-api-key': key, 'transfer-encoding': 'chunked' });
  unannounced.outgoing.end(large);
  expect((await unannounced.answer).statusCode).toBe(413);
  turn.token = undefined;
  expect(await call()).toMatchObject({ status: 403, body: expect.stringContaining('No turn is running') });
});

test("the provider is reached through the hub's proxy, and gets the key only once its certificate is trusted", async () => {
  const { hub, call } = await startGateway();
  const { ca, cert, key } = issueCertificate();
  const pem = { cert: readFileSync(cert), key: readFileSync(key) };
  const proxy = await startConnectProxy(
    await serve(createTlsServer(pem, ({ headers }, response) => response.end(headers.host))),
  );
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['no_proxy', 'NO_PROXY', 'SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS']) vi.stubEnv(name, '');
  vi.stubEnv('https_proxy', proxy.url);
  await hub.call('PUT /fuel/:id', { id: 'anthropic', body: { key: KEY, url: 'https://hub.test' } });
  expect(await call()).toMatchObject({ status: 502, body: expect.stringContaining('certificate is not trusted') });
  vi.stubEnv('SSL_CERT_FILE', ca);
  expect(await call()).toMatchObject({ status: 200, body: 'hub.test' });
  const tunnels = proxy.asked.length;
  expect((await call()).status).toBe(200);
  expect(proxy.asked).toHaveLength(tunnels);
});

test('a key is hidden wherever the chunks of an answer end', async () => {
  const parts = fc.array(fc.constantFrom(KEY, KEY.replace('/', '\\/'), 'sk-', 's', 'é', '\n'));
  const hidden = fc.asyncProperty(parts, fc.integer({ min: 1, max: 40 }), async (all, size) => {
    const bytes = Buffer.from(all.join(''));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    const expected = all.map((part) => (part.length > 3 ? '[hub key]' : part)).join('');
    expect(await text(Readable.from(chunks).pipe(hideKey(spellingsOf(KEY))))).toBe(expected);
  });
  await fc.assert(hidden, { seed: 1 });
});

test('a replaced token is a passing error, and tokens count through a restart though the device reports none', async () => {
  const { hub, run, turn, call, answered } = await startGateway();
  const start = { message: { usage: { input_tokens: 100, cache_read_input_tokens: 20, output_tokens: 1 } } };
  await answered(200, SSE, events(start, { usage: { output_tokens: 10 } }));
  await answered(200, {}, '{"input_tokens": 999}', 'anthropic/v1/messages/count_tokens');
  await hub.restart();
  const device = await hub.connect();
  const { token } = await device.next('run');
  expect((await call()).status).toBe(503);

  turn.token = token;
  const usage = { input_tokens: 50, input_tokens_details: { cached_tokens: 5 }, output_tokens: 2 };
  const { seen } = await answered(200, SSE, events({ response: { usage } }), 'openai/v1/responses');
  expect([seen.url, seen.headers.authorization]).toEqual(['/v1/responses', `Bearer ${KEY}`]);
  const whole = JSON.stringify({ usage: { prompt_tokens: 7, completion_tokens: 3 } }, null, 2);
  await answered(200, {}, whole, 'openai/v1/chat/completions');
  device.emit(run, 1, { type: 'end', status: 'done' });
  await device.next('release');
  const counted = { inputTokens: 177, cachedTokens: 25, outputTokens: 15, costUsd: null };
  expect((await hub.call('GET /usage', {})).total).toEqual({ ...counted, turns: 1, unpricedTurns: 1 });
  expect((await hub.call('GET /turns/:id', { id: run.turn })).usage).toEqual(counted);
});

test('a key is stored for a safe URL only, is audited, and is of no use without the file beside the database', async () => {
  const { hub, device, call } = await startGateway();
  const put = (body: { key: string; url?: string }) => hub.call('PUT /fuel/:id', { id: 'openai', body });
  await expect(put({ key: KEY, url: 'http://llm.example.com' })).rejects.toThrow('plain HTTP');
  await expect(put({ key: KEY, url: 'https://me:pass@llm.example.com' })).rejects.toThrow('a password');
  await expect(put({ key: `${KEY}\r\nhost: x` })).rejects.toThrow('a line break');
  await expect(put({ key: '', url: 'https://llm.example.com' })).rejects.toThrow('key: ');
  await hub.call('DELETE /fuel/:id', { id: 'openai' });
  await device.next('agents', ({ agents }) => agents[0]?.providers.join() === 'anthropic');
  const { entries } = await hub.call('GET /audit', { query: { action: 'fuel' } });
  expect(entries.map(({ outcome }) => outcome)).toEqual(['removed', 'added', 'added']);

  expect(JSON.stringify(await contentsOf(hub))).not.toContain(KEY);
  const file = hub.databaseUrl ? hub.home.sharedKey : hub.home.fuelKey;
  expect(statSync(file).mode & 0o777).toBe(0o600);
  rmSync(file);
  await hub.restart();
  // PostgreSQL has the hub's key too, wrapped under its password.
  if (hub.databaseUrl) return expect((await hub.call('GET /fuel', {})).keys).toMatchObject([{ problem: null }]);
  const problem = expect.stringContaining('cannot decrypt');
  expect((await hub.call('GET /fuel', {})).keys).toMatchObject([{ provider: 'anthropic', hint: 'ghij', problem }]);
  expect(await call()).toMatchObject({ status: 401, body: problem });
});

/** These start the built hub on SQLite, so the `postgres` project would only repeat them. */
const mainOnly = test.skipIf(projectServer());

mainOnly('a turn on hub fuel goes on when the hub is killed in the middle of a reply', async () => {
  const pair = await startPair({ config: { fuel: 'hub', lanes: { 'claude-code': { online: true } } } });
  onTestFinished(() => pair.close());
  await pair.call('PUT /fuel/:id', { id: 'anthropic', body: { key: KEY, url: pair.model.url } });
  await pair.call('POST /agents', { body: { name: 'ada', device: 'laptop' } });
  pair.model.script('go on', [heldText('Half ')]);
  const viewer = await ask(pair, 'ada', 'go on');
  await viewer.until('text');
  await viewer.close();
  pair.model.script('go on', [{ text: 'Whole.' }]);
  await pair.hub.end('SIGKILL');
  await pair.hub.start();
  expect(await watch(pair, viewer.turn).until('end')).toMatchObject({
    status: 'done',
    reply: expect.stringContaining('Whole.'),
  });
});

mainOnly.each([
  { subject: claudeCode, provider: 'anthropic' },
  { subject: codex, provider: 'openai' },
  { subject: opencode, provider: 'anthropic' },
  { subject: opencode, provider: 'openai' },
])(
  '$subject.id works on $provider hub fuel in place of its own login, and the key is in no file',
  async ({ subject, provider }) => {
    const stack = await startStack({ subjects: [subject] });
    onTestFinished(() => stack.close());
    const stored = await stack.cli(['fuel', 'set', provider, '--url', stack.model.url], { stdin: `${KEY}\n` });
    expect(stored).toMatchObject({ code: 0, stderr: expect.stringContaining('pass through the hub') });
    const [{ id } = { id: '' }] = (await stack.call('GET /devices', {})).devices;
    await stack.call('PATCH /devices/:id/lanes', { id, body: { harnesses: [subject.id], online: true, fuel: 'hub' } });
    await stack.cli(['agent', 'add', 'dev', '--harness', subject.id, '--mode', 'coding', '--cwd', stack.folder()]);
    stack.model.script('look around', [
      subject.shell('echo fuelled'),
      ({ toolResults }) => ({ text: toolResults[0]?.text }),
    ]);

    const { end, conversation } = await finish(stack, 'dev', 'look around');
    expect(end).toMatchObject({ status: 'done', reply: expect.stringContaining('fuelled') });
    expect((await finish(stack, 'dev', 'and again', conversation)).end.status).toBe('done');
    const { requests } = stack.model;
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${KEY}`]));
    const { total } = await stack.call('GET /usage', {});
    expect(total).toMatchObject({ turns: 2, inputTokens: 120 * requests.length, outputTokens: 10 * requests.length });

    const files = readdirSync(stack.home.root, { recursive: true, encoding: 'utf8' }).map((name) =>
      join(stack.home.root, name),
    );
    const holds = (path: string) =>
      statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(KEY);
    expect(files.filter(holds)).toEqual([]);
  },
);
