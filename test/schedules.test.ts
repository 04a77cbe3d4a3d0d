import { pino } from 'pino';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { startHub } from '../src/hub/start.ts';
import { databaseOf } from './kit/database.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';

const HOUR = 3_600_000;
const HOURLY = { name: 'hourly', agent: 'ada', text: 'Look around', cron: '0 * * * *', timeZone: 'UTC' };

let hub: TestHub;
beforeEach(async () => {
  hub = await startTestHub();
  await hub.call('POST /agents', { body: { name: 'ada', mode: 'custom', tools: ['WebFetch'] } });
});
afterEach(async () => {
  vi.useRealTimers();
  await hub.close();
});

const runsOf = async (id: string) => (await hub.call('GET /schedules/:id/runs', { id })).runs;
const refusal = (code: string, text = '') => ({ code, message: expect.stringContaining(text) });

function holdTime(): void {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'], now: new Date('2031-01-06T08:59:58Z') });
}

test('runs keep to the local clock when daylight saving starts and ends, and a bad timing says why', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  async function next(from: string, cron: string, timeZone = 'America/New_York') {
    vi.setSystemTime(new Date(from));
    const { times } = await hub.call('GET /schedule-times', { query: { cron, timeZone } });
    return times.slice(0, 3).map((at) => new Date(at).toISOString().slice(5, 16));
  }
  // 02:30 does not exist on 14 March, and 01:30 comes twice on 7 November.
  expect(await next('2027-03-13T00:00Z', '30 2 * * *')).toEqual(['03-13T07:30', '03-14T07:00', '03-15T06:30']);
  expect(await next('2027-11-06T00:00Z', '30 1 * * *')).toEqual(['11-06T05:30', '11-07T05:30', '11-08T06:30']);
  expect((await next('2027-11-07T06:10Z', '30 1 * * *'))[0]).toBe('11-08T06:30');
  expect(await next('2027-11-07T04:30Z', '0 * * * *')).toEqual(['11-07T05:00', '11-07T06:00', '11-07T07:00']);
  for (const [cron, timeZone, cause] of [
    ['* * * * * *', 'UTC', 'five fields'],
    ['61 * * * *', 'UTC', 'minute: 61'],
    ['0 0 30 2 *', 'UTC', 'never comes'],
    ['0 9 * * *', 'Mars/Olympus', 'IANA'],
  ]) {
    const adding = hub.call('POST /schedules', { body: { ...HOURLY, cron, timeZone } });
    await expect(adding).rejects.toMatchObject(refusal('invalid_request', cause));
  }
  expect((await hub.call('GET /schedules', {})).schedules).toEqual([]);
});

test('a device that sleeps through three firings gets one turn, and a hub that slept or was down catches up once', async () => {
  holdTime();
  const { id } = await hub.call('POST /schedules', { body: { ...HOURLY, grants: ['read'] } });
  const expectRuns = (runs: object[]) => vi.waitFor(async () => expect(await runsOf(id)).toMatchObject(runs), 10_000);
  await vi.advanceTimersByTimeAsync(2_000);
  const first = { cause: 'on time', outcome: 'started' };
  await expectRuns([first]);
  const skipped = { outcome: 'skipped', reason: expect.stringContaining('has not ended') };
  for (const times of [1, 2]) {
    // The time of day moves and the timers do not, as when the computer sleeps.
    vi.setSystemTime(Date.now() + 3.2 * HOUR);
    await vi.advanceTimersByTimeAsync(15_000);
    await expectRuns([{ ...skipped, times }, first]);
  }
  const device = await hub.connect();
  const run = await device.next('run');
  const text = '*Sent by the schedule `hourly`, not by hand.*\n\nLook around';
  expect(run).toMatchObject({ grants: ['read'], prompt: { text } });
  device.emit(run, 1, { type: 'start', harness: 'claude-code' }, { type: 'end', status: 'done' });
  await expectRuns([skipped, { turn: { status: 'done' } }]);
  expect(device.unread.filter(({ type }) => type === 'run')).toEqual([]);

  vi.setSystemTime(new Date('2031-01-09T12:30Z'));
  await hub.restart();
  await expectRuns([{ cause: 'catch-up', outcome: 'started' }, skipped, first]);
  const nextAt = Date.parse('2031-01-09T13:00Z');
  expect((await hub.call('GET /schedules', {})).schedules).toMatchObject([{ nextAt }]);
});

test('two hubs on one database run a firing once, and a paused schedule not at all', async () => {
  holdTime();
  const paused = await hub.call('POST /schedules', { body: { ...HOURLY, name: 'paused' } });
  await hub.call('PATCH /schedules/:id', { id: paused.id, body: { paused: true } });
  const due = await Promise.all(['a', 'b'].map((name) => hub.call('POST /schedules', { body: { ...HOURLY, name } })));
  const log = pino({ level: 'silent' });
  const postgres = hub.databaseUrl ? { url: hub.databaseUrl } : undefined;
  const place = { home: hub.home, postgres, port: 0, webRoot: hub.home.root };
  const twin = await startHub({ ...place, version: '0', notice: null, log });
  await vi.advanceTimersByTimeAsync(2_000);
  await vi.waitFor(
    async () => expect(await Promise.all(due.map(({ id }) => runsOf(id)))).not.toContainEqual([]),
    10_000,
  );
  await twin.close();
  for (const { id } of due) expect(await runsOf(id)).toMatchObject([{ outcome: 'started' }]);
  expect(await runsOf(paused.id)).toEqual([]);
  const resumed = await hub.call('PATCH /schedules/:id', { id: paused.id, body: { paused: false } });
  expect(resumed.nextAt).toBe(Date.parse('2031-01-06T10:00Z'));
});

test('only its maker makes it speak, and a run that may not start says why and leaves no conversation', async () => {
  const [ann, bo] = [await addPerson(hub, 'ann'), await addPerson(hub, 'bo')];
  const { id, room, agent } = await ann.call('POST /schedules', { body: HOURLY });
  await expect(bo.call('POST /schedules', { body: HOURLY })).rejects.toMatchObject(refusal('name_taken'));
  const forbidden = refusal('forbidden');
  for (const body of [{ text: 'Mine' }, { paused: true, cron: '* * * * *' }, { paused: false }])
    await expect(hub.call('PATCH /schedules/:id', { id, body })).rejects.toMatchObject(forbidden);
  await expect(hub.call('POST /schedules/:id/run', { id })).rejects.toMatchObject(forbidden);
  await expect(bo.call('PATCH /schedules/:id', { id, body: { paused: true } })).rejects.toMatchObject(forbidden);
  await expect(bo.call('DELETE /schedules/:id', { id })).rejects.toMatchObject(forbidden);
  expect(await hub.call('PATCH /schedules/:id', { id, body: { paused: true } })).toMatchObject({ nextAt: null });

  const reason = async () => (await ann.call('POST /schedules/:id/run', { id })).reason;
  const budget = await hub.call('PUT /budgets', { body: { person: 'ann', tokens: 0 } });
  expect(await reason()).toContain('is used up');
  await hub.call('DELETE /budgets/:id', { id: budget.id });

  const db = databaseOf(hub);
  onTestFinished(() => db.destroy());
  await db.updateTable('rooms').set({ kind: 'private' }).execute();
  const members = [ann, bo].map((person) => ({ room: room.id, member: person.id }));
  await db.insertInto('roomMembers').values(members).execute();
  expect(await reason()).toContain('@ada is not in this room');
  expect((await hub.call('GET /schedules', {})).schedules).toEqual([]);
  await expect(hub.call('DELETE /schedules/:id', { id })).rejects.toMatchObject(refusal('not_found'));
  await expect(runsOf(id)).rejects.toMatchObject(refusal('not_found'));
  await hub.call('DELETE /agents/:id', { id: agent.id });
  expect(await reason()).toContain('agent has been removed');

  await db.deleteFrom('roomMembers').where('member', '=', ann.id).execute();
  await db.updateTable('schedules').set({ nextAt: 1 }).execute();
  await hub.restart();
  await expect
    .poll(async () => (await bo.call('GET /schedules', {})).schedules[0].last?.reason, { timeout: 10_000 })
    .toContain('no longer read');
  expect((await bo.call('GET /rooms/:id/conversations', { id: room.id })).conversations).toEqual([]);
});

test('a schedule adds a task, and no second one while the first goes on in another turn', async () => {
  const device = await hub.connect();
  await hub.call('POST /agents', { body: { name: 'dev', mode: 'coding', cwd: '/shop' } });
  await hub.call('POST /agents', { body: { name: 'guide' } });
  const task = { repo: '/srv/shop', base: 'next', verify: ['npm test'] };
  const add = (agent: string) =>
    hub.call('POST /schedules', { body: { ...HOURLY, agent, grants: null, task: { ...task, priority: 'high' } } });
  await expect(add('guide')).rejects.toMatchObject(refusal('invalid_request', 'is an assistant'));
  const { id } = await add('dev');
  const runNow = () => hub.call('POST /schedules/:id/run', { id });
  const fired = await runNow();
  const first = await device.next('run');
  expect(first.task).toMatchObject({ id: fired.task, ...task });
  expect(await hub.call('GET /tasks', {})).toMatchObject({ tasks: [{ priority: 'high' }] });

  device.emit(first, 1, { type: 'end', status: 'interrupted', reason: 'Killed.' });
  const second = await device.next('run');
  expect(await runNow()).toMatchObject({ outcome: 'skipped' });
  device.emit(second, 1, { type: 'end', status: 'done' });
  await expect.poll(async () => (await runsOf(id))[1].turn).toMatchObject({ id: second.turn, status: 'done' });
  expect(await runNow()).toMatchObject({ outcome: 'started' });
});
