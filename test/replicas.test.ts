import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { untilReached } from '../src/cli/ask/retry.ts';
import { TurnClient } from '../src/device/turns/turn-client.ts';
import { decodePairing } from '../src/home/pairing-string.ts';
import { newId, newToken } from '../src/home/tokens.ts';
import { LOCKS } from '../src/hub/db/locks.ts';
import { pack, unpack } from '../src/protocol/channels.ts';
import { GATEWAY_ROOT } from '../src/protocol/gateway.ts';
import { startPushService } from './kit/browser-push.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { serve } from './kit/network-proxies.ts';
import { addPerson, PASSWORD } from './kit/people.ts';
import { type Postgres, query, startPostgres } from './kit/postgres.ts';
import { ANSWERS, connectDevice, HEAD } from './kit/simulated-device.ts';
import { apiClient } from './kit/stack-api.ts';
import { ask, watch } from './kit/turns.ts';

const START = { type: 'start', harness: 'codex' } as const;
const DONE = { type: 'end', status: 'done' } as const;
const say = (text: string) => ({ type: 'text', text }) as const;

let postgres: Postgres;
let [a, b, c]: TestHub[] = [];
const all = () => [a, b, c];
beforeAll(async () => {
  postgres = await startPostgres();
  [a, b, c] = await Promise.all([1, 2, 3].map(() => startTestHub({ databaseUrl: postgres.url })));
});
afterAll(async () => {
  await Promise.all(all().map((hub) => hub?.close()));
  await postgres.close();
});

/** A device linked to `hub`, with an agent of the same name, once every replica knows of it. */
async function deviceOn(hub: TestHub, name: string, slots = 1, agent = {}) {
  const { code } = decodePairing((await hub.call('POST /devices', { body: { label: name } })).pairing);
  const token = newToken('device');
  const device = await connectDevice({ url: hub.url, token, code }, slots);
  const { id } = device.welcome.device;
  const made = await hub.call('POST /agents', { body: { name, device: name, ...agent } });
  for (const one of all()) {
    const seen = async () => (await one.call('GET /agents', {})).agents.find((each) => each.id === made.id);
    await expect.poll(seen).toMatchObject({ device: { online: true } });
  }
  return { ...device, id, agent: made.id, moveTo: ({ url }: TestHub) => connectDevice({ url, token }, slots) };
}

async function socketTo({ url }: TestHub, path: string, token: string) {
  const socket = new WebSocket(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });
  const got: string[] = [];
  socket.on('message', (data) => got.push(String(data)));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  return { socket, got, closed };
}

/** Runs `work` while another connection holds what `statement` locks. */
async function holding(statement: string, work: () => Promise<unknown>): Promise<void> {
  const client = new pg.Client(postgres.url);
  await client.on('error', () => {}).connect();
  await client.query(`begin; ${statement}`);
  await work().finally(() => client.end());
}

test('replicas that start together on an empty database have one owner and one workspace', async () => {
  const counts = 'select (select count(*) from people) as people, count(*) as workspaces from workspaces';
  expect(await query(postgres.url, counts)).toEqual([{ people: '1', workspaces: '1' }]);
});

test('live text, an approval with its one push, a change of agent and Stop all cross replicas', async () => {
  const service = await startPushService();
  vi.stubEnv('GANGWAY_PUSH_ORIGINS', service.origin);
  onTestFinished(() => void service.close());
  await c.call('PUT /notifications/push', { body: service.subscription() });
  const device = await deviceOn(a, 'ada');
  const viewer = await ask(b, 'ada', 'go');
  const run = await device.next('run');
  await holding('lock table events in exclusive mode', async () => {
    device.emit(run, 1, START, say('not yet stored'));
    await viewer.until('text');
  });

  const item = newId('ask');
  const call = { tool: 'Bash', title: 'rm x', input: {}, why: 'It deletes.', covers: 'it', requesterMayAnswer: false };
  device.emit(run, 3, { type: 'ask', item, request: { kind: 'approval', ...call }, timeoutMs: 600_000 });
  await viewer.until('ask');
  await expect.poll(() => query(postgres.url, 'select state from pushes')).toEqual([{ state: 'done' }]);
  await c.call('POST /inbox/:id/answer', { id: item, body: { decision: 'allow' } });
  expect(await device.next('answer')).toMatchObject({ item, answer: { decision: 'allow' } });

  await b.call('PATCH /agents/:id', { id: device.agent, body: { name: 'adele' } });
  await device.next('agents', ({ agents }) => agents[0]?.name === 'adele');
  await c.call('POST /turns/:id/stop', { id: run.turn });
  await device.next('stop');
  device.emit(run, 4, { type: 'end', status: 'stopped' });
  expect(await viewer.until('end')).toMatchObject({ status: 'stopped', reply: 'not yet stored' });
  expect(service.received.map(({ alert }) => alert.tag)).toEqual([item]);
});

test('a device that moves to another replica, its old link still open, loses and repeats no text', async () => {
  const old = await deviceOn(a, 'mover');
  const { turn } = await c.call('POST /ask', { body: { agent: 'mover', text: 'go' } });
  const viewers = all().map((hub) => watch(hub, turn));
  old.emit(await old.next('run'), 1, START, say('one '));
  await Promise.all(viewers.map((viewer) => viewer.until('text')));
  const dropped = once(old.socket, 'close');
  const moved = await old.moveTo(b);
  const run = await moved.next('run');
  moved.emit(run, 1, START, say('one '), say('two'));
  await Promise.all([dropped, ...viewers.map((viewer) => viewer.until('text'))]);
  moved.emit(run, 4, DONE);
  for (const viewer of viewers)
    expect([(await viewer.until('end')).reply, viewer.text()]).toEqual(['one two', 'one two']);
});

test('asks on all replicas at once spill over a pool, run once each, and never exceed the slots', async () => {
  const devices = [await deviceOn(b, 'spare', 2), await deviceOn(a, 'busy', 2, { pool: ['spare'] })];
  const ran: string[] = [];
  const most = [0, 0];
  const full = vi.waitFor(() => expect(most).toEqual([2, 2]), 20_000);
  devices.forEach(async (device, index) => {
    let open = 0;
    for (;;) {
      const run = await device.next('run');
      ran.push(run.turn);
      most[index] = Math.max(most[index], ++open);
      void full.then(() => setTimeout(() => open-- && device.emit(run, 1, START, DONE), 10));
    }
  });
  const asked = await Promise.all(Array.from({ length: 18 }, (_, n) => ask(all()[n % 3], 'busy', `job ${n}`)));
  await full;
  await Promise.all(asked.map((viewer) => viewer.until('end', ({ status }) => status === 'done')));
  expect(ran.sort()).toEqual(asked.map(({ turn }) => turn).sort());
  expect(most).toEqual([2, 2]);
  expect(postgres.log()).not.toContain('deadlock detected');
});

test('one Idempotency-Key sent to every replica at once makes one turn, and a due schedule fires once', async () => {
  await deviceOn(a, 'once');
  const post = { body: { agent: 'once', text: 'only once' }, idempotencyKey: 'same' };
  const answers = await Promise.all(all().map((hub) => hub.call('POST /ask', post)));
  expect(new Set(answers.map(({ turn }) => turn)).size).toBe(1);
  expect(await query(postgres.url, "select 1 from messages where text = 'only once'")).toHaveLength(1);

  const yearly = { agent: 'once', text: 'Look', cron: '0 0 29 2 *', timeZone: 'UTC' };
  const { id } = await b.call('POST /schedules', { body: { ...yearly, name: 'due' } });
  await query(postgres.url, 'update schedules set "nextAt" = $1', [Date.now() + 500]);
  await c.call('POST /schedules', { body: { ...yearly, name: 'winds-the-clocks' } });
  const runs = async () => (await a.call('GET /schedules/:id/runs', { id })).runs;
  await expect.poll(runs).not.toEqual([]);
  await Promise.all([b.restart(), c.restart()]);
  expect(await runs()).toMatchObject([{ outcome: 'started' }]);
});

test("a task's diff, history, a terminal, a transfer and a session's mail reach another replica", async () => {
  const device = await deviceOn(a, 'dev', 1, { mode: 'coding', cwd: '/project' });
  const { task, turn } = await b.call('POST /tasks', { body: { agent: 'dev', text: 'work' } });
  const attempt = { branch: 'gangway/x', base: 'main', head: HEAD, commits: 1, verified: false, checks: [] };
  device.emit(await device.next('run'), 1, { type: 'attempt', ...attempt }, DONE);
  await watch(b, turn).until('end');
  expect(await b.call('GET /tasks/:id/changes', { id: task })).toMatchObject({ head: HEAD });
  expect(await c.call('POST /tasks/:id/diff', { id: task, body: { head: HEAD, files: [{ path: 'a' }] } })).toEqual(
    ANSWERS.diff,
  );
  expect(await c.call('GET /devices/:id/sessions', { id: device.id })).toEqual(ANSWERS.sessions);

  // One chunk, which is more than one notification can carry.
  const size = 8 * 1024;
  const [data, sum] = [randomBytes(size).toString('base64'), { sha256: 'f'.repeat(64) }];
  Object.assign(ANSWERS, { offerFile: { size, stamp: 's' }, expectFile: { offset: 0 }, readChunk: { data } });
  Object.assign(ANSWERS, { sumSource: sum, sumPartial: sum, landFile: { landedAt: '/received/a' } });
  const target = await deviceOn(b, 'target');
  let written = '';
  target.socket.on('message', (frame) => {
    written += JSON.parse(String(frame)).input?.data ?? '';
  });
  const { id } = await c.call('POST /transfers', { body: { from: 'dev', to: 'target', path: '/a' } });
  expect(await c.call('GET /transfers/:id', { id, query: { wait: 'end' } })).toMatchObject({ state: 'done' });
  expect(written === data).toBe(true);

  // The simulated device reads no binary frames, so this takes its place.
  device.socket.removeAllListeners('message').on('message', (frame: Buffer, binary) => {
    const { kind, channel, payload } = unpack(frame);
    if (binary && kind === 'bytes') device.socket.send(pack('bytes', channel, `echo ${payload}`));
  });
  const terminal = await socketTo(b, `/terminal?device=${device.id}&terminal=${randomUUID()}`, b.token);
  terminal.socket.send(Buffer.from('ls'));
  await expect.poll(() => terminal.got).toEqual(['echo ls']);
  device.cut();
  await terminal.closed;

  const session = { device: 'dev', instance: 'process-a', harness: 'codex', session: 'codex:a', folder: '/src' };
  const peer = await a.call('POST /peers', { body: session });
  const receiving = a.call('POST /peers/:id/receive', { id: peer.id, body: { hold: true } });
  await b.call('POST /mail', { body: { to: peer.name, text: 'hello' } });
  expect((await receiving).mail).toMatchObject([{ text: 'hello' }]);
});

test('revoking a token, a member or a device ends its streams and links on the other replicas', async () => {
  const [token, mia] = [await a.call('POST /tokens', { body: {} }), await addPerson(a, 'Mia')];
  const feeds = [await socketTo(b, '/live', token.token), await socketTo(c, '/live', mia.token)];
  await a.call('DELETE /tokens/:id', { id: token.id });
  await a.call('DELETE /members/:id', { id: mia.id });
  await Promise.all(feeds.map(({ closed }) => closed));
  await expect(apiClient(c.url, token.token).call('GET /me', {})).rejects.toMatchObject({ code: 'unauthenticated' });

  const device = await deviceOn(a, 'gone');
  const viewer = await ask(a, 'gone', 'go');
  await device.next('run');
  await Promise.all([once(device.socket, 'close'), b.call('DELETE /devices/:id', { id: device.id })]);
  expect(await viewer.until('end')).toMatchObject({ status: 'interrupted' });
});

test('guess limits, files, fuel keys and budgets hold across replicas', async () => {
  const { username } = await addPerson(a, 'Noor');
  const signIn = (hub: TestHub, password: string) =>
    hub.call('POST /logins', { body: { username, password, name: 'pc' } }).catch(({ code }) => code);
  await signIn(a, 'a wrong password');
  // Nine of the ten, without the time that checking them would take.
  await query(postgres.url, 'insert into guesses select guesses.* from guesses, generate_series(1, 8)');
  const refusals = await Promise.all(all().map((hub) => signIn(hub, 'a wrong password')));
  expect(refusals.sort()).toEqual(['too_many', 'too_many', 'unauthenticated']);
  expect(await signIn(c, PASSWORD)).toBe('too_many');

  const device = await deviceOn(a, 'spender');
  const viewer = await ask(c, 'spender', 'go');
  const run = await device.next('run');
  await new TurnClient({ url: b.url, token: '' }, run.token, AbortSignal.timeout(20_000)).upload(
    'a.md',
    0,
    Buffer.from('hi'),
  );
  const file = await c.call('GET /files/at', { query: { path: 'a.md' } });
  expect(await a.call('GET /files/:id/text', { id: file.id })).toMatchObject({ text: 'hi' });

  const key = 'sk-hub-0123456789-abcdefghij';
  const keys: unknown[] = [];
  const provider = createServer(({ headers }, response) => response.end(String(keys.push(headers['x-api-key']))));
  await c.call('PUT /fuel/:id', { id: 'anthropic', body: { key, url: `http://127.0.0.1:${await serve(provider)}` } });
  const headers = { authorization: `Bearer ${run.token}` };
  await (
    await fetch(`${b.url}/api/v1${GATEWAY_ROOT}/anthropic/v1/messages`, { method: 'POST', headers, body: '{}' })
  ).text();
  expect(keys).toEqual([key]);

  await b.call('PUT /budgets', { body: { agent: 'spender', tokens: 50 } });
  device.emit(run, 1, START, { ...DONE, usage: { inputTokens: 90, cachedTokens: 0, outputTokens: 10, costUsd: null } });
  await viewer.until('end');
  await expect(ask(c, 'spender', 'more')).rejects.toMatchObject({ code: 'over_budget' });
});

test('a claim that its replica could tell nobody of is handed over all the same', async () => {
  const device = await deviceOn(a, 'untold');
  const [{ replica }] = await query(postgres.url, 'select replica from devices where id = $1', [device.id]);
  const others = `from pg_locks where classid = ${LOCKS.replicas} and objid <> ${replica}`;
  const post = { body: { agent: 'untold', text: 'go' }, idempotencyKey: 'untold' };
  let asking!: Promise<{ turn: string }>;
  // The ask is held at its last write, so it commits after its replica has lost the connection on which it would tell.
  await holding('lock table requests in exclusive mode', async () => {
    asking = b.call('POST /ask', post);
    const waiting = "select 1 from pg_locks where not granted and relation = 'requests'::regclass";
    await expect.poll(() => query(postgres.url, waiting)).toHaveLength(1);
    await query(postgres.url, `select pg_terminate_backend(pid, 5000) ${others}`);
  });
  const { turn } = await asking;
  const run = await device.next('run');
  expect(run.turn).toBe(turn);
  device.emit(run, 1, START, say('late'), DONE);
  await device.next('release');
  expect(await c.call('GET /turns/:id', { id: turn })).toMatchObject({ status: 'done', reply: 'late' });
});

test('a replica that falls silent in a transaction does not keep the others from writing', async () => {
  const silent = `select pg_terminate_backend(pid, 5000) from pg_locks where classid = ${LOCKS.replicas} limit 1`;
  await holding(`select pg_advisory_xact_lock(${LOCKS.writes}, 0)`, async () => {
    await query(postgres.url, silent);
    const adding = untilReached(
      () => a.call('POST /rooms', { body: { name: 'after' } }),
      () => {},
    );
    expect(await adding).toMatchObject({ name: 'after' });
  });
});

test("a turn's tool calls and `gangway ask` ride out a proxy's errors and a hub whose database is away", async () => {
  const page = '<html>nginx</html>';
  const away = JSON.stringify({ error: { code: 'unavailable', message: 'Try again.' } });
  const failures = [
    [502, page],
    [504, page],
    [503, away],
  ] as const;
  async function flaky(): Promise<string> {
    const left = [...failures];
    const server = createServer((_, response) => {
      const [status, body] = left.shift() ?? [200, '{"through":true}'];
      response.writeHead(status).end(body);
    });
    return `http://127.0.0.1:${await serve(server)}`;
  }
  const tools = new TurnClient({ url: await flaky(), token: '' }, 'token', AbortSignal.timeout(20_000));
  const cli = apiClient(await flaky(), 'token');
  const answers = [
    tools.call('POST /tools/post_message', { body: { text: 'hi' } }),
    untilReached(
      () => cli.call('GET /me', {}),
      () => {},
    ),
  ];
  expect(await Promise.all(answers)).toEqual([{ through: true }, { through: true }]);
});
