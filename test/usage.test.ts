import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { issue } from '../src/hub/people/credentials.ts';
import type { Usage } from '../src/protocol/events.ts';
import { databaseOf } from './kit/database.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { type ApiClient, apiClient } from './kit/stack-api.ts';
import { ask } from './kit/turns.ts';

const MIA = 'per_00000mia';
const used = (costUsd: number | null): Usage => ({ inputTokens: 90, cachedTokens: 20, outputTokens: 10, costUsd });

let hub: TestHub;
let device: Awaited<ReturnType<TestHub['connect']>>;
let member: ApiClient;
beforeEach(async () => {
  vi.setSystemTime('2031-03-30T12:00Z');
  hub = await startTestHub();
  for (const name of ['ada', 'bob']) await hub.call('POST /agents', { body: { name } });
  device = await hub.connect(1);
  const db = databaseOf(hub);
  const { id: workspace } = await db.selectFrom('workspaces').select('id').executeTakeFirstOrThrow();
  const createdAt = Date.now() + 1;
  await db.insertInto('people').values({ id: MIA, name: 'Mia', createdAt }).execute();
  await db.insertInto('members').values({ workspace, person: MIA, role: 'member', createdAt }).execute();
  member = apiClient(hub.url, (await issue(db, MIA, 'api')).token);
  await db.destroy();
});
afterEach(() => {
  vi.useRealTimers();
  return hub.close();
});

async function work(viewer: Awaited<ReturnType<typeof ask>>, usage?: Usage) {
  const run = await device.next('run', ({ turn }) => turn === viewer.turn);
  device.emit(run, 1, { type: 'start', harness: 'codex' }, { type: 'end', status: 'done', usage });
  await viewer.until('end');
}

test('usage is summed by day, person, agent and device, tells what has no cost, and shows a member their own', async () => {
  await work(await ask(hub, 'ada', 'one'), used(0.1));
  vi.setSystemTime('2031-03-31T00:00Z');
  await work(await ask(member, 'ada', 'two'), used(0.2));
  await work(await ask(hub, 'bob', 'three'), used(null));
  await work(await ask(hub, 'bob', 'four'));

  expect(await hub.call('GET /usage', { query: { days: 3 } })).toMatchObject({
    total: { turns: 4, inputTokens: 270, cachedTokens: 60, outputTokens: 30, costUsd: 0.3, unpricedTurns: 2 },
    days: [
      { day: '2031-03-29', turns: 0 },
      { day: '2031-03-30', turns: 1, costUsd: 0.1 },
      { day: '2031-03-31', turns: 3, costUsd: 0.2 },
    ],
    people: [{ turns: 3 }, { name: 'Mia', turns: 1 }],
    agents: [
      { name: 'ada', costUsd: 0.3 },
      { name: 'bob', costUsd: null, unpricedTurns: 2 },
    ],
    devices: [{ name: 'laptop', turns: 4 }],
  });
  expect((await hub.call('GET /usage', { query: { days: 1 } })).total.turns).toBe(3);
  const own = { scope: 'own', total: { turns: 1 }, people: [{ name: 'Mia' }], agents: [{ name: 'ada', costUsd: 0.2 }] };
  expect(await member.call('GET /usage', {})).toMatchObject(own);
});

test('a used-up budget stops new and queued turns, says why, spares other people, and resets', async () => {
  await hub.call('PUT /budgets', { body: { person: 'mia', tokens: 100, period: 'day' } });
  const running = await ask(member, 'ada', 'one');
  const queued = [await ask(member, 'bob', 'two'), await ask(member, 'ada', 'three', running.conversation)];
  const others = await ask(hub, 'ada', 'four', running.conversation);
  await work(running, used(null));

  const why =
    /^The budget of Mia, 100 tokens a day, is used up\. It resets on 2031-03-31 at 00:00 UTC\. An admin \(.+\) can raise/;
  for (const viewer of queued)
    expect(await viewer.until('end')).toMatchObject({ status: 'stopped', reason: expect.stringMatching(why) });
  await work(others, used(1));
  await expect(ask(member, 'bob', 'five')).rejects.toThrow(why);
  expect((await hub.call('GET /usage', {})).total.turns).toBe(2);
  vi.setSystemTime('2031-03-31T00:00Z');
  await work(await ask(member, 'bob', 'six'), used(1));
});

test('a budget in dollars alone stops a harness that reports no cost', async () => {
  await hub.call('PUT /budgets', { body: { agent: 'ada', usd: 1 } });
  const usage = { inputTokens: 1_050_000, cachedTokens: 1_000_000, outputTokens: 50_000, costUsd: null };
  for (const text of ['one', 'two']) await work(await ask(hub, 'ada', text), usage);
  await expect(ask(hub, 'ada', 'three')).rejects.toMatchObject({ code: 'over_budget' });
  const limited = await hub.call('PUT /budgets', { body: { agent: 'ada', usd: 1, tokens: 5_000_000 } });
  expect(limited).toMatchObject({ assumedUsd: 0, usedUp: false });
});

test("lowering an agent's budget stops its queue, only admins can raise it, and a month's lasts the month", async () => {
  await work(await ask(hub, 'ada', 'one'), used(2));
  vi.setSystemTime('2031-03-31T23:59Z');
  const [busy, queued] = [await ask(hub, 'bob', 'two'), await ask(member, 'ada', 'three')];
  const { id } = await hub.call('PUT /budgets', { body: { agent: 'ada', usd: 2 } });
  expect((await queued.until('end')).reason).toContain('@ada, $2.00 a month, is used up. It resets on 2031-04-01');
  await work(busy);

  const { person } = await hub.call('GET /me', {});
  await hub.call('PUT /budgets', { body: { person: person.id, usd: 100 } });
  expect(await member.call('GET /budgets', {})).toMatchObject({ budgets: [{ id, usedUp: true }], people: [] });
  for (const refused of [
    () => member.call('PUT /budgets', { body: { agent: 'ada', usd: 9 } }),
    () => member.call('DELETE /budgets/:id', { id }),
    () => member.call('PUT /fuel/:id', { id: 'openai', body: { key: 'sk-of-a-member' } }),
    () => member.call('DELETE /fuel/:id', { id: 'openai' }),
  ])
    await expect(refused()).rejects.toMatchObject({ code: 'forbidden' });

  expect(await hub.call('PUT /budgets', { body: { agent: 'ada', usd: 3 } })).toMatchObject({ id, usedUp: false });
  await work(await ask(member, 'ada', 'four'), used(1));
  await expect(ask(hub, 'ada', 'five')).rejects.toMatchObject({ code: 'over_budget' });
  vi.setSystemTime('2031-04-01T00:00Z');
  await work(await ask(hub, 'ada', 'six'));
});
