import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { apiClient } from './kit/stack-api.ts';

const STATE = {
  type: 'attempt',
  branch: 'gangway/x',
  base: 'main',
  head: 'a'.repeat(40),
  commits: 1,
  verified: false,
} as const;

let hub: TestHub;
let everyMinute: (() => void)[];
beforeEach(async () => {
  const intervals = vi.spyOn(globalThis, 'setInterval');
  hub = await startTestHub();
  everyMinute = intervals.mock.calls.flatMap(([tick, ms]) => (ms === 60_000 ? tick : []));
  intervals.mockRestore();
});
afterEach(async () => {
  await hub.close();
  vi.useRealTimers();
});

const addAgent = (more = {}) =>
  hub.call('POST /agents', { body: { name: 'dev', mode: 'coding', cwd: '/project', device: 'laptop', ...more } });

test('the most urgent task goes first, and tasks share neither a folder nor its queue', async () => {
  const device = await hub.connect(2);
  await addAgent();
  await hub.call('POST /ask', { body: { agent: 'dev', text: 'chat' } });
  await hub.call('POST /tasks', { body: { agent: 'dev', text: 'beside it' } });
  await device.next('run');
  let run = await device.next('run');
  for (const priority of ['low', 'normal', 'urgent'] as const)
    await hub.call('POST /tasks', { body: { agent: 'dev', text: priority, priority } });
  for (const next of ['urgent', 'normal', 'low']) {
    device.emit(run, 1, { type: 'end', status: 'done' });
    run = await device.next('run');
    expect(run.prompt.text).toBe(next);
  }
});

test('a task on a device that stays away becomes a new attempt elsewhere, and the old one settles nothing', async () => {
  const laptop = await hub.connect();
  (await hub.addDevice('desk')).cut();
  await addAgent({ pool: ['desk'] });
  const { task: id, turn } = await hub.call('POST /tasks', { body: { agent: 'dev', text: 'work' } });
  const first = await laptop.next('run');
  laptop.emit(first, 1, { ...STATE, checks: [] });
  await laptop.next('ack');
  laptop.cut();
  await expect.poll(async () => (await hub.call('GET /tasks/:id', { id })).reason).toMatch(/laptop is offline/);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 6 * 60_000 });
  for (const tick of everyMinute) tick();
  expect((await hub.call('GET /tasks/:id', { id })).turn).toBe(turn);

  const server = await hub.addDevice('server');
  await hub.call('PATCH /agents/:id', { id: first.agent.id, body: { pool: ['server'] } });
  for (const tick of everyMinute) tick();
  expect(await server.next('run')).toMatchObject({ task: { id, attempt: 2, begun: false } });

  const back = await hub.connect();
  back.emit(first, 2, { type: 'end', status: 'done' });
  await back.next('release');
  expect(await hub.call('GET /tasks/:id', { id })).toMatchObject({
    state: 'working',
    earlier: [{ number: 1, branch: 'gangway/x' }],
  });
});

test("an agent's task has no right that the agent lacks", async () => {
  const device = await hub.connect();
  await addAgent();
  await hub.call('POST /ask', { body: { agent: 'dev', text: 'plan', grants: ['read', 'write'] } });
  const { call } = apiClient(hub.url, (await device.next('run')).token);
  await expect(call('POST /tools/add_task', { body: { agent: 'dev', text: 'x', verify: ['make'] } })).rejects.toThrow(
    'may not run',
  );
  const { task } = await call('POST /tools/add_task', { body: { agent: 'dev', text: 'x' } });
  expect(await device.next('run')).toMatchObject({
    task: { id: task },
    grants: ['read', 'write'],
    prompt: { from: 'dev' },
  });
});
