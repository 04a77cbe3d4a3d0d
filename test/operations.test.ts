import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, get, type IncomingMessage, type ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { decodePairing } from '../src/home/pairing-string.ts';
import { homeAt } from '../src/home/paths.ts';
import { digest, newToken } from '../src/home/tokens.ts';
import { codeOf } from '../src/protocol/failure.ts';
import type { Run } from '../src/protocol/link.ts';
import { startTestHub } from './kit/hub.ts';
import { serve } from './kit/network-proxies.ts';
import { addPerson } from './kit/people.ts';
import { type Postgres, query, startPostgres } from './kit/postgres.ts';
import { connectDevice } from './kit/simulated-device.ts';
import { type ApiClient, apiClient } from './kit/stack-api.ts';
import { end, firstLine, gangwayCommand, run } from './kit/stack-process.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
const SCRAPER = 'only-for-prometheus-0123456789';
const PATIENT = { timeout: 20_000 };

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

function scratchHome() {
  const home = homeAt(mkdtempSync(join(tmpdir(), 'gangway-operations-')));
  const cli = (args: string[], env = {}) =>
    run([...gangwayCommand(), ...args], {
      env: { PATH: process.env.PATH, HOME: home.root, GANGWAY_HOME: home.root, ...env },
    });
  onTestFinished(async () => {
    await cli(['stop']);
    rmSync(home.root, { recursive: true, force: true });
  });
  return { home, cli };
}

/** As a balancer or Prometheus would, by a name that the hub does not know. */
async function probe(url: string, token?: string) {
  const headers = { host: 'pod-7.internal', ...(token && { authorization: `Bearer ${token}` }) };
  const [response] = (await once(get(url, { headers, agent: false }), 'response')) as [IncomingMessage];
  return { status: response.statusCode, body: await text(response) };
}

async function eventsOf(api: ApiClient, turn: string) {
  const seen = [];
  for await (const { event } of api.events(turn)) seen.push(event);
  return seen;
}

test('on SIGTERM a hub stops being ready, sends waiting clients and devices away, and lets a model call finish', async () => {
  const { home, cli } = scratchHome();
  const hub = cli(['hub', '--port', '0', '--json'], { GANGWAY_DRAIN_DELAY: '1', GANGWAY_METRICS_TOKEN: SCRAPER });
  onTestFinished(() => end(hub, 'SIGKILL'));
  const { url } = JSON.parse(await firstLine(hub));
  const owner = readFileSync(home.ownerToken, 'utf8');
  const api = apiClient(url, owner);
  const provider = createServer();
  const fuel = { key: 'sk-0123456789-abcdefghij', url: `http://127.0.0.1:${await serve(provider)}` };
  await api.call('PUT /fuel/:id', { id: 'anthropic', body: fuel });
  const { code } = decodePairing((await api.call('POST /devices', { body: { label: 'laptop' } })).pairing);
  const device = await connectDevice({ url, token: newToken('device'), code }, 1);
  await api.call('POST /agents', { body: { name: 'ada', device: 'laptop' } });
  const ask = () => api.call('POST /ask', { body: { agent: 'ada', text: 'go' } });
  await ask();
  device.emit(await device.next('run'), 1, { type: 'end', status: 'done' });
  const { turn } = await ask();
  const running = await device.next('run');
  await ask();

  expect(await probe(`${url}/readyz`)).toEqual({ status: 200, body: 'ok\n' });
  expect((await probe(`${url}/metrics`)).status).toBe(401);
  expect((await probe(`${url}/metrics`, running.token)).status).toBe(403);
  await expect(apiClient(url, SCRAPER).call('GET /me', {})).rejects.toMatchObject({ code: 'unauthenticated' });
  expect((await probe(`${url}/metrics`, owner)).status).toBe(200);
  await api.call('GET /turns/:id', { id: turn });
  const { body: metrics } = await probe(`${url}/metrics`, SCRAPER);
  expect(metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'gangway_links 1',
      'gangway_hub_queue_depth 1',
      'gangway_hub_turns{status="running"} 1',
      'gangway_hub_turns_ended_total{status="done"} 1',
      'gangway_http_request_duration_seconds_count{method="GET",route="/api/v1/turns/:id",status="200"} 1',
    ]),
  );
  expect(metrics).toMatch(/^nodejs_eventloop_lag_p99_seconds /m);

  const token = newToken('device');
  const tokenHash = digest(token);
  await api.call('POST /joins', { body: { label: 'new', platform: 'linux', slots: 1, tokenHash } });
  const held = api.call('POST /joins/wait', { body: { token } });
  const stream = eventsOf(api, turn).catch(() => 'cut');
  const headers = { authorization: `Bearer ${running.token}` };
  const call = fetch(`${url}/api/v1/gateway/anthropic/v1/messages`, { method: 'POST', headers, body: '{}' });
  const [, model] = (await once(provider, 'request')) as [unknown, ServerResponse];
  const unlinked = once(device.socket, 'close');
  device.emit(running, 1, { type: 'text', text: 'kept' });

  hub.child.kill('SIGTERM');
  await expect.poll(async () => (await probe(`${url}/readyz`)).status, { interval: 10 }).toBe(503);
  expect([(await held).state, await stream]).toEqual(['waiting', 'cut']);
  await unlinked;
  expect(device.unread).toContainEqual({ type: 'ack', turn, epoch: running.epoch, seq: 1 });
  await expect(probe(`${url}/healthz`)).rejects.toThrow('ECONNREFUSED');
  model.end('{"whole":true}');
  expect(await (await call).json()).toEqual({ whole: true });
  expect((await hub).code).toBe(0);
});

test('a hub keeps its database through a restart and an outage, and never tells its password', async () => {
  const { home, cli } = scratchHome();
  const database = await postgres.newDatabase();
  const started = await cli(['hub', '--port', '0', '--daemon', '--json', '--database-url', database], {
    GANGWAY_METRICS_TOKEN: SCRAPER,
  });
  const { url } = JSON.parse(started.stdout);
  expect((await cli(['restart'])).code).toBe(0);
  const status = (await cli(['status', '--json'])).stdout;
  expect(JSON.parse(status).hub.database).toMatch(/^PostgreSQL, hub_\w+ at 127\.0\.0\.1:\d+$/);
  const argv = process.platform === 'linux' ? readFileSync(`/proc/${JSON.parse(status).pid}/cmdline`, 'utf8') : '';

  await postgres.stop();
  const headers = { authorization: `Bearer ${readFileSync(home.ownerToken, 'utf8')}` };
  for (let sent = 0; sent < 20; sent++) {
    const answer = await fetch(`${url}/api/v1/me`, { headers });
    expect([answer.status, answer.headers.get('retry-after')]).toEqual([503, '1']);
    expect(await answer.json()).toMatchObject({ error: { code: 'unavailable' } });
  }
  expect([(await probe(`${url}/healthz`)).status, (await probe(`${url}/readyz`)).status]).toEqual([200, 503]);
  expect((await probe(`${url}/metrics`, SCRAPER)).body).toContain('gangway_database_up 0');
  await postgres.start();
  await expect.poll(async () => (await probe(`${url}/readyz`)).status, PATIENT).toBe(200);
  await cli(['stop']);
  const log = readFileSync(join(home.logs, 'hub.log'), 'utf8');
  expect(log.match(/ECONNREFUSED|terminat/g)?.length).toBeLessThan(6);

  const forgetful = await cli(['hub', '--port', '0']);
  expect(forgetful).toMatchObject({ code: 1, stderr: expect.stringContaining('Set GANGWAY_DATABASE_URL') });
  const replica = cli(['hub', '--port', '0'], { GANGWAY_DATABASE_URL: database });
  expect(await firstLine(replica)).toContain('`gangway open` prints a sign-in link');
  await end(replica);
  expect([started.stdout, status, argv, log].join()).not.toContain(new URL(database).password);
});

test.for(['SQLite', 'PostgreSQL'])('retention on %s deletes only what its owner asks for', async (kind) => {
  const databaseUrl = kind === 'PostgreSQL' ? await postgres.newDatabase() : undefined;
  const hub = await startTestHub({ databaseUrl });
  onTestFinished(() => {
    vi.useRealTimers();
    return hub.close();
  });
  await hub.call('POST /agents', { body: { name: 'ada' } });
  await hub.call('POST /agents', { body: { name: 'bob' } });
  const device = await hub.connect();
  const headers = { authorization: `Bearer ${hub.token}` };
  const upload = await fetch(`${hub.url}/api/v1/attachments?name=a.txt`, { method: 'POST', headers, body: 'a' });
  const { id: file } = (await upload.json()) as { id: string };
  const old = await hub.call('POST /ask', { body: { agent: 'ada', text: 'secret plan', attachments: [file] } });
  const first = await device.next('run');
  await apiClient(hub.url, first.token).call('POST /tools/delegate', {
    body: { agent: 'bob', task: 'help', wait: false },
  });
  const job = await device.next('run');
  for (const one of [job, first]) {
    device.emit(one, 1, { type: 'text', text: 'Done.' }, { type: 'end', status: 'done' });
    await eventsOf(hub, one.turn);
  }
  const open = await hub.call('POST /ask', { body: { agent: 'ada', text: 'still at work' } });
  const admin = await addPerson(hub, 'Admin', 'admin');
  await expect(admin.call('PATCH /retention', { body: { auditDays: 1 } })).rejects.toMatchObject({ code: 'forbidden' });

  const ending = { type: 'end', status: 'done', reply: 'Done.' };
  const statusOf = async (path: string) => (await fetch(`${hub.url}/api/v1/${path}`, { headers })).status;
  const audit = async () => JSON.stringify(await hub.call('GET /audit', { query: {} }));
  expect(await eventsOf(hub, old.turn)).toHaveLength(2);
  await hub.call('PATCH /retention', { body: { eventDays: 2, conversationDays: 10, auditDays: 20 } });
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  async function daysLater(days: number): Promise<void> {
    vi.setSystemTime(Date.now() + days * DAY_MS);
    await hub.restart();
  }

  await daysLater(3);
  await expect.poll(() => eventsOf(hub, old.turn), PATIENT).toMatchObject([ending]);
  expect([await statusOf(`attachments/${file}`), await audit()]).toEqual([200, expect.stringContaining('secret plan')]);

  await daysLater(8);
  await expect.poll(() => statusOf(`conversations/${old.conversation}`), PATIENT).toBe(404);
  const paths = [`turns/${job.turn}`, `attachments/${file}`, `turns/${open.turn}`];
  expect(await Promise.all(paths.map(statusOf))).toEqual([404, 404, 200]);
  expect(await audit()).toMatch(/still at work.*A deleted message/);
  expect(await audit()).not.toContain('secret plan');
  if (databaseUrl) expect(await query(databaseUrl, 'select 1 from attachments union select 1 from jobs')).toEqual([]);

  await daysLater(10);
  await expect.poll(audit, PATIENT).not.toContain('still at work');
});

test.for(['SQLite', 'PostgreSQL'])(
  'retention on %s deletes a long private conversation and a settled task, and keeps the task that its agent added',
  async (kind) => {
    const hub = await startTestHub({ databaseUrl: kind === 'PostgreSQL' ? await postgres.newDatabase() : undefined });
    onTestFinished(() => {
      vi.useRealTimers();
      return hub.close();
    });
    const device = await hub.connect();
    const dev = await hub.call('POST /agents', { body: { name: 'dev', mode: 'coding', cwd: '/project' } });
    const { room } = await hub.call('POST /direct-messages', { body: { members: [dev.id], confirm: true } });
    async function finish(given?: Run): Promise<void> {
      const one = given ?? (await device.next('run'));
      device.emit(one, 1, { type: 'text', text: 'Done.' }, { type: 'end', status: 'done' });
      await eventsOf(hub, one.turn);
    }
    const { conversation } = await hub.call('POST /ask', { body: { agent: 'dev', text: 'hush', room: room?.id } });
    const first = await device.next('run');
    const { task } = await apiClient(hub.url, first.token).call('POST /tools/add_task', {
      body: { agent: 'dev', text: 'later' },
    });
    await finish();
    await finish(first);
    for (let turns = 0; turns < 51; turns++) {
      await hub.call('POST /ask', { body: { agent: 'dev', text: 'hush', conversation } });
      await finish();
    }
    const settled = await hub.call('POST /tasks', { body: { agent: 'dev', text: 'no good' } });
    await finish();
    await hub.call('POST /tasks/:id/discard', { id: settled.task });

    await hub.call('PATCH /retention', { body: { eventDays: 1, conversationDays: 1 } });
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + 2 * DAY_MS });
    await hub.restart();
    for (const id of [conversation, settled.conversation])
      await expect.poll(() => hub.call('GET /conversations/:id', { id }).catch(codeOf), PATIENT).toBe('not_found');
    expect(JSON.stringify(await hub.call('GET /audit', { query: {} }))).not.toContain('hush');
    expect((await hub.call('GET /tasks', { query: {} })).tasks).toMatchObject([{ id: task }]);
    await hub.call('POST /tasks/:id/retry', { id: task ?? '' });
    expect(await (await hub.connect()).next('run')).toMatchObject({ task: { id: task, attempt: 2 } });
  },
);
