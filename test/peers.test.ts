import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { PEER_LIMITS } from '../src/protocol/peers.ts';
import { startPushService } from './kit/browser-push.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';
import { apiClient } from './kit/stack-api.ts';

let hub: TestHub;
beforeEach(async () => {
  hub = await startTestHub();
});
afterEach(() => hub.close());

const refusal = (code: string) => ({ code });

async function connect(session: string | null, instance = `process-${session?.slice(6)}`) {
  const body = { device: 'laptop', instance, harness: 'codex', session, folder: '/src/shop' };
  const peer = await hub.call('POST /peers', { body });
  const { id } = peer;
  const receive = async (as?: string, hold = false) =>
    (await hub.call('POST /peers/:id/receive', { id, body: { as, hold } })).mail;
  return {
    ...peer,
    instance,
    receive,
    send: (to: string, text = 'hello') => hub.call('POST /peers/:id/mail', { id, body: { to, text } }),
    async read(as?: string) {
      const mail = await receive(as, true);
      await hub.call('POST /peers/:id/read', { id, body: { as, mail: mail.map((one) => one.id) } });
      return mail;
    },
  };
}

async function statesOf(peer: string) {
  const { mail } = await hub.call('GET /mail', { query: { peer } });
  return Object.fromEntries(mail.map(({ text, state }) => [text, state]));
}

function pass(ms: number) {
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + ms);
  onTestFinished(() => clock.mockRestore());
}

test('mail waits for a session that has never connected, and is read only once that is confirmed', async () => {
  const letter = { body: { to: { device: 'laptop', session: 'codex:a' }, text: 'early' }, idempotencyKey: 'once' };
  expect(await hub.call('POST /mail', letter)).toMatchObject({ state: 'stored', connected: false });
  await hub.call('POST /mail', letter);
  const keyless = await connect(null, 'process-a');
  await hub.call('POST /mail', { body: { to: keyless.name, text: 'before its key' } });
  const a = await connect('codex:a');
  expect((await hub.call('GET /peers', {})).peers).toMatchObject([{ id: a.id, connected: true, unread: 2 }]);
  expect(a.name).toBe(keyless.name);

  await a.receive();
  await hub.restart();
  await expect.poll(() => statesOf(a.name)).toEqual({ early: 'stored', 'before its key': 'stored' });
  expect((await a.read()).map(({ text }) => text)).toEqual(['early', 'before its key']);
  expect(await a.receive()).toEqual([]);

  await a.receive('codex:direct');
  for (const text of ['direct', 'mute'])
    await hub.call('POST /mail', { body: { to: a.name, subAgent: `codex:${text}`, text } });
  expect(await a.read()).toMatchObject([{ text: 'mute', to: { subAgent: 'codex:mute' } }]);
  expect(await a.read('codex:direct')).toMatchObject([{ text: 'direct' }]);
  expect(await statesOf(a.name)).toMatchObject({ early: 'read', direct: 'read', mute: 'passed' });
});

test('a session is connected until it says goodbye, moves on or falls silent, and comes back as itself', async () => {
  const connected = async () =>
    (await hub.call('GET /peers', { query: { state: 'connected' } })).peers.map(({ session }) => session);
  const a = await connect('codex:a');
  const held = hub.call('POST /peers/:id/hold', { id: a.id, body: { instance: a.instance, unread: 0 } });
  await hub.call('POST /mail', { body: { to: a.name, text: 'wake' } });
  expect(await held).toMatchObject({ unread: 1, connected: true });

  expect((await connect('codex:a', 'process-new')).id).toBe(a.id);
  await hub.call('POST /peers/:id/leave', { id: a.id, body: { instance: a.instance } });
  expect(await connected()).toEqual(['codex:a']);
  const b = await connect('codex:b', 'process-new');
  expect([a.name, b.name, await connected()]).toEqual(['codex-shop', 'codex-shop-2', ['codex:b']]);
  await hub.call('POST /peers/:id/leave', { id: b.id, body: { instance: b.instance } });
  expect(await connected()).toEqual([]);
  await connect('codex:a');
  pass(PEER_LIMITS.leaseSeconds * 1000);
  expect(await connected()).toEqual([]);
});

test("two sessions that answer each other stop at the hop limit, until the owner's word or some quiet", async () => {
  const [a, b] = [await connect('codex:a'), await connect('codex:b')];
  async function loop() {
    for (let hop = 1; hop <= PEER_LIMITS.hops; hop++) {
      const [from, to] = hop % 2 ? [a, b] : [b, a];
      await from.send(to.name);
      await to.read();
    }
    await expect(a.send(b.name)).rejects.toMatchObject(refusal('hop_limit'));
  }
  await loop();
  for (const peer of [a, b]) {
    await hub.call('POST /mail', { body: { to: peer.name, text: 'go on' } });
    await peer.read();
  }
  await loop();
  pass(PEER_LIMITS.quietMinutes * 60_000);
  for (let sent = 0; sent < PEER_LIMITS.sentPerMinute; sent++) expect((await a.send(b.name)).hops).toBe(1);
  await expect(a.send(b.name)).rejects.toMatchObject(refusal('too_many'));
});

test("an agent's reply comes back once, as mail or as a job's result, and names its log", async () => {
  await hub.call('POST /agents', { body: { name: 'ada' } });
  const device = await hub.connect();
  const a = await connect('codex:a');
  const finish = (run: { turn: string; epoch: number }, text: string) =>
    device.emit(run, 1, { type: 'text', text }, { type: 'end', status: 'done' });

  const sent = await a.send('@ada', 'What time is high tide?');
  const first = await device.next('run');
  expect(first.prompt.text).toMatch(/high tide[\s\S]*codex-shop/);
  const tools = apiClient(hub.url, first.token);
  expect((await tools.call('POST /tools/list_sessions', { body: {} })).sessions).toMatchObject([{ name: a.name }]);
  await tools.call('POST /tools/message_session', { body: { to: a.name, text: 'Looking' } });
  expect(await a.read()).toMatchObject([{ text: 'Looking', hops: 2 }]);
  finish(first, 'At noon');
  const log = { turn: first.turn, device: 'laptop', command: `gangway transcript ${first.turn}` };
  expect(await a.read()).toMatchObject([{ text: 'At noon', from: { name: '@ada' }, hops: 2, log }]);
  const again = await a.send('ada');
  expect(again).toMatchObject({ hops: 3, log: { conversation: sent.log?.conversation } });
  device.emit(await device.next('run'), 1, { type: 'end', status: 'failed', reason: 'No fuel' });
  expect((await a.read())[0].text).toContain('No fuel');

  const body = { agent: 'ada', task: 'Survey the pier', grants: ['read' as const] };
  const { job: id, log: place } = await hub.call('POST /peers/:id/jobs', { id: a.id, body });
  expect((await hub.call('GET /rooms/:id', { id: place.room })).kind).toBe('direct');
  const waiting = hub.call('POST /peer-jobs/:id/wait', { id, body: { hold: true } });
  const narrowed = await device.next('run');
  await expect(
    apiClient(hub.url, narrowed.token).call('POST /tools/message_session', { body: { to: a.name, text: 'x' } }),
  ).rejects.toMatchObject(refusal('forbidden'));
  finish(narrowed, 'It stands');
  expect(await waiting).toMatchObject({ ended: true, status: 'done', reply: 'It stands' });
  expect(await a.receive()).toEqual([]);

  await hub.call('PATCH /job-limits', { body: { count: 1 } });
  await hub.call('POST /peer-jobs/:id/messages', { id, body: { text: 'And the piles?' } });
  const followUp = await device.next('run');
  expect(followUp).toMatchObject({ conversation: place.conversation, grants: ['read'] });
  await expect(hub.call('POST /peers/:id/jobs', { id: a.id, body })).rejects.toMatchObject(refusal('job_limit'));
  const cancelled = hub.call('POST /peer-jobs/:id/cancel', { id });
  await device.next('stop');
  device.emit(followUp, 1, { type: 'end', status: 'stopped' });
  await cancelled;
  expect((await hub.call('POST /peer-jobs/:id/wait', { id, body: { hold: true } })).status).toBe('stopped');
});

test('a question is pushed, and is answered once or ends when it times out or its session leaves', async () => {
  const service = await startPushService();
  vi.stubEnv('GANGWAY_PUSH_ORIGINS', service.origin);
  onTestFinished(() => {
    service.close();
    vi.unstubAllEnvs();
  });
  await hub.call('PUT /notifications/push', { body: service.subscription() });
  const { id: peer, instance } = await connect('codex:a');
  const ask = async (timeoutSeconds?: number) =>
    (await hub.call('POST /peers/:id/questions', { id: peer, body: { question: 'Which?', timeoutSeconds } })).id;
  const wait = (id: string) => hub.call('POST /peer-questions/:id/wait', { id, body: { hold: true } });
  const answer = (id: string) => hub.call('POST /peer-questions/:id/answer', { id, body: { text: 'Oak' } });
  const [answered, late, left] = [await ask(), await ask(1), await ask()];
  const ends = Promise.all([answered, late].map(wait));
  await answer(answered);
  expect(await ends).toMatchObject([{ state: 'answered', answer: 'Oak' }, { state: 'expired' }]);
  expect((await hub.call('GET /peer-questions', {})).questions).toMatchObject([{ id: left }]);
  await expect
    .poll(() => service.received.map(({ alert }) => alert))
    .toContainEqual({ title: 'codex-shop has a question', body: 'Which?', tag: left, path: '/inbox' });
  await hub.call('POST /peers/:id/leave', { id: peer, body: { instance } });
  for (const id of [answered, late, left]) await expect(answer(id)).rejects.toMatchObject(refusal('settled'));
});

test("an admin finds none of another's sessions, and nor does the agent on their device", async () => {
  await hub.call('POST /agents', { body: { name: 'ada' } });
  const { id, name, instance } = await connect('codex:a');
  const { job } = await hub.call('POST /peers/:id/jobs', { id, body: { agent: 'ada', task: 'x' } });
  const question = (await hub.call('POST /peers/:id/questions', { id, body: { question: 'x' } })).id;
  const ann = await addPerson(hub, 'Ann', 'admin');
  const { call } = ann;
  const text = 'x';
  const attempts = await Promise.allSettled([
    call('POST /peers/:id/hold', { id, body: { instance } }),
    call('POST /peers/:id/leave', { id, body: { instance } }),
    call('POST /peers/:id/progress', { id, body: {} }),
    call('POST /peers/:id/mail', { id, body: { to: '@ada', text } }),
    call('POST /peers/:id/receive', { id, body: {} }),
    call('POST /peers/:id/read', { id, body: { mail: [id] } }),
    call('POST /peers/:id/questions', { id, body: { question: text } }),
    call('POST /peers/:id/jobs', { id, body: { agent: 'ada', task: text } }),
    call('GET /peers/:id/jobs', { id }),
    call('POST /mail', { body: { to: name, text } }),
    call('GET /mail', { query: { peer: id } }),
    call('POST /peer-questions/:id/wait', { id: question, body: {} }),
    call('POST /peer-questions/:id/answer', { id: question, body: { text } }),
    call('DELETE /peer-questions/:id', { id: question }),
    call('POST /peer-jobs/:id/wait', { id: job, body: {} }),
    call('POST /peer-jobs/:id/messages', { id: job, body: { text } }),
    call('POST /peer-jobs/:id/cancel', { id: job }),
  ]);
  expect(attempts).toMatchObject(attempts.map(() => ({ reason: refusal('not_found') })));
  expect(await call('GET /peers', {})).toMatchObject({ peers: [] });
  expect(await call('GET /peer-questions', {})).toEqual({ questions: [] });

  const device = await hub.addDevice('tower', 4, ann);
  await call('POST /agents', { body: { name: 'bob' } });
  const write = () => hub.call('POST /peers/:id/mail', { id, body: { to: '@bob', text } });
  await expect(write()).rejects.toThrow(/keeps its records/);
  await hub.call('POST /direct-messages', { body: { members: ['bob'], confirm: true } });
  await write();
  const tools = apiClient(hub.url, (await device.next('run')).token);
  await expect(tools.call('POST /tools/list_sessions', { body: {} })).rejects.toMatchObject(refusal('forbidden'));
});
