import fc from 'fast-check';
import { afterEach, beforeEach, expect, test } from 'vitest';
import type { DeviceEvent } from '../src/protocol/events.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { apiClient } from './kit/stack-api.ts';
import { ask, watch } from './kit/turns.ts';

const START: DeviceEvent = { type: 'start', harness: 'claude-code' };
const DONE: DeviceEvent = { type: 'end', status: 'done' };
const say = (text: string): DeviceEvent => ({ type: 'text', text });
const approval = (item: string): DeviceEvent => ({
  type: 'ask',
  item,
  timeoutMs: 60_000,
  request: {
    kind: 'approval',
    tool: 'Bash',
    title: 'ls',
    input: { command: 'ls' },
    why: 'It runs a command.',
    covers: 'This command.',
    requesterMayAnswer: false,
  },
});

let hub: TestHub;
beforeEach(async () => {
  hub = await startTestHub();
  await hub.call('POST /agents', { body: { name: 'ada' } });
});
afterEach(() => hub.close());

test('work for a device that is offline waits, says why, and runs when it is back', async () => {
  const viewer = await ask(hub, 'ada', 'hello');
  expect((await viewer.until('wait')).reason).toMatch(/laptop is offline/);
  expect(await hub.call('GET /turns/:id', { id: viewer.turn })).toMatchObject({ status: 'queued' });
  const device = await hub.connect();
  const run = await device.next('run');
  await viewer.until('wait', ({ reason }) => reason === null);
  device.emit(run, 1, START, say('hi'), DONE);
  expect(await viewer.until('end')).toMatchObject({ status: 'done', reply: 'hi' });
});

test('a turn waits for a slot, and for the earlier turn of its conversation', async () => {
  const device = await hub.connect(1);
  const first = await ask(hub, 'ada', 'one');
  const followUp = await ask(hub, 'ada', 'two', first.conversation);
  const other = await ask(hub, 'ada', 'three');
  expect((await followUp.until('wait')).reason).toMatch(/earlier turn/);
  expect((await other.until('wait')).reason).toMatch(/slots on laptop are busy/);
  for (const text of ['one', 'two', 'three']) {
    const run = await device.next('run');
    expect(run.prompt.text).toBe(text);
    expect(device.unread.filter(({ type }) => type === 'run')).toEqual([]);
    device.emit(run, 1, START, DONE);
  }
  expect((await other.until('end')).status).toBe('done');
});

test('a hundred messages sent at once each arrive once, in the order of the conversation', async () => {
  const device = await hub.connect();
  const { conversation } = await hub.call('POST /ask', { body: { agent: 'ada', text: 'first' } });
  await Promise.all(
    Array.from({ length: 99 }, (_, n) =>
      hub.call('POST /ask', { body: { agent: 'ada', text: `m${n}`, conversation } }),
    ),
  );
  await expect(hub.call('POST /ask', { body: { agent: 'ada', text: 'over', conversation } })).rejects.toMatchObject({
    code: 'queue_full',
  });
  const prompts = [];
  for (let n = 0; n < 100; n++) {
    const run = await device.next('run');
    prompts.push(run.prompt);
    device.emit(run, 1, START, DONE);
  }
  expect(new Set(prompts.map(({ text }) => text)).size).toBe(100);
  expect(prompts.map(({ position }) => position)).toEqual(prompts.map((_, n) => 2 * n + 1));
  expect(prompts.flatMap(({ missed }) => missed)).toEqual([]);
});

test('twenty posts with one idempotency key make one turn, and the key fits no other request', async () => {
  const post = (text: string) => hub.call('POST /ask', { body: { agent: 'ada', text }, idempotencyKey: 'k' });
  const answers = await Promise.all(Array.from({ length: 20 }, () => post('once')));
  expect(new Set(answers.map(({ turn }) => turn)).size).toBe(1);
  const [room] = (await hub.call('GET /rooms', {})).rooms;
  expect((await hub.call('GET /rooms/:id/conversations', { id: room.id })).conversations).toHaveLength(1);
  await expect(post('other')).rejects.toMatchObject({ code: 'key_reused' });
});

test('an agent mentioned late is told what was said before', async () => {
  const device = await hub.connect();
  await hub.call('POST /agents', { body: { name: 'bob' } });
  const first = await ask(hub, 'ada', 'what colour?');
  device.emit(await device.next('run'), 1, START, say('Blue.'), DONE);
  await first.until('end');
  const post = (text: string) =>
    hub.call('POST /conversations/:id/messages', { id: first.conversation, body: { text } });
  expect((await post('a note for `@ada`')).turns).toEqual([]);
  expect((await post('@Bob and @ada, agreed?')).turns).toHaveLength(2);
  const missed = async (name: string) =>
    (await device.next('run', ({ agent }) => agent.name === name)).prompt.missed.map(({ text }) => text);
  expect(await missed('bob')).toEqual(['what colour?', 'Blue.', 'a note for `@ada`']);
  expect(await missed('ada')).toEqual(['a note for `@ada`']);
});

test('an agent is told of a reply that was still being written when it was last asked', async () => {
  const device = await hub.connect();
  await hub.call('POST /agents', { body: { name: 'bob' } });
  const slow = await ask(hub, 'bob', 'think');
  const slowRun = await device.next('run');
  const quick = await ask(hub, 'ada', 'meanwhile', slow.conversation);
  device.emit(await device.next('run'), 1, START, DONE);
  device.emit(slowRun, 1, START, say('Eureka.'), DONE);
  await Promise.all([quick.until('end'), slow.until('end')]);
  await ask(hub, 'ada', 'what did bob say?', slow.conversation);
  expect((await device.next('run')).prompt.missed).toMatchObject([{ author: '@bob', text: 'Eureka.' }]);
});

test('turns that wait for a folder hold no slot', async () => {
  const device = await hub.connect(2);
  await hub.call('POST /agents', { body: { name: 'coder', mode: 'coding', cwd: '/srv/app' } });
  const holder = await ask(hub, 'coder', 'one');
  expect((await (await ask(hub, 'coder', 'two')).until('wait')).reason).toContain(holder.turn);
  await ask(hub, 'ada', 'three');
  const runs = [await device.next('run'), await device.next('run')];
  expect(runs.map(({ prompt }) => prompt.text)).toEqual(['one', 'three']);
  device.emit(runs[0], 1, DONE);
  expect((await device.next('run')).prompt.text).toBe('two');
});

test('two edits of an agent at once both land, and two retries at once make one turn', async () => {
  const device = await hub.connect();
  const [{ id }] = (await hub.call('GET /agents', {})).agents;
  await Promise.all(
    [{ charter: 'Be brief.' }, { model: 'opus' }].map((body) => hub.call('PATCH /agents/:id', { id, body })),
  );
  expect((await hub.call('GET /agents', {})).agents).toMatchObject([
    { charter: 'Be brief.', harnesses: [{ model: 'opus' }] },
  ]);
  const viewer = await ask(hub, 'ada', 'hello');
  device.emit(await device.next('run'), 1, { type: 'end', status: 'failed' });
  await viewer.until('end');
  const retries = await Promise.allSettled([1, 2].map(() => hub.call('POST /turns/:id/retry', { id: viewer.turn })));
  expect(retries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('two agents that answer with a mention of each other wake nobody', async () => {
  await hub.call('POST /agents', { body: { name: 'bob' } });
  const device = await hub.connect();
  let conversation: string | undefined;
  for (const [agent, other] of [
    ['ada', 'bob'],
    ['bob', 'ada'],
  ]) {
    const viewer = await ask(hub, agent, 'go', conversation);
    conversation = viewer.conversation;
    device.emit(await device.next('run'), 1, START, say(`@${other} your turn`), DONE);
    await viewer.until('end');
  }
  expect((await hub.call('GET /conversations/:id/messages', { id: conversation ?? '' })).messages).toHaveLength(4);
});

test('a hundred thousand events pass a viewer that reads nothing, and an old cursor gets only what it lacks', async () => {
  const device = await hub.connect();
  const stalled = await ask(hub, 'ada', 'count');
  const run = await device.next('run');
  device.emit(run, 1, START);
  await stalled.until('start');
  const hundred = Array.from({ length: 100 }, () => say('x'));
  for (let seq = 2; seq < 100_000; seq += 100) device.emit(run, seq, ...hundred);
  device.emit(run, 100_002, DONE);
  await device.next('release');

  const late = watch(hub, run.turn, `${run.epoch}.99001`);
  expect((await late.until('end')).reply).toHaveLength(100_000);
  expect(late.text()).toHaveLength(1_000);
  await stalled.close();
});

test('events of another epoch settle nothing', async () => {
  const device = await hub.connect();
  const viewer = await ask(hub, 'ada', 'hello');
  const run = await device.next('run');
  device.emit({ ...run, epoch: run.epoch + 1 }, 1, say('wrong'), { type: 'end', status: 'failed' });
  device.emit(run, 1, say('right'), DONE, say('late'), { type: 'end', status: 'failed' });
  expect(await viewer.until('end')).toMatchObject({ status: 'done', reply: 'right' });
});

test('Stop ends a turn whose device is away, and the device learns so when it is back', async () => {
  const device = await hub.connect();
  const viewer = await ask(hub, 'ada', 'hello');
  device.emit(await device.next('run'), 1, START, say('so far'));
  await viewer.until('text');
  device.cut();
  await viewer.until('wait');
  await hub.call('POST /turns/:id/stop', { id: viewer.turn });
  expect(await viewer.until('end')).toMatchObject({ status: 'stopped', reply: 'so far' });
  expect((await hub.connect()).welcome.turns).toEqual([]);
});

test('Stop ends a turn whose device is connected but says nothing', async () => {
  const device = await hub.connect();
  const viewer = await ask(hub, 'ada', 'hello');
  await hub.call('POST /turns/:id/stop', { id: viewer.turn });
  await device.next('stop');
  expect(await viewer.until('end')).toMatchObject({
    status: 'stopped',
    reason: expect.stringMatching(/not be reached/),
  });
});

test('removing an agent stops its queued turns and frees its name', async () => {
  const viewer = await ask(hub, 'ada', 'hello');
  const [agent] = (await hub.call('GET /agents', {})).agents;
  await hub.call('DELETE /agents/:id', { id: agent.id });
  expect((await viewer.until('end')).status).toBe('stopped');
  expect((await hub.call('POST /agents', { body: { name: 'ada' } })).id).not.toBe(agent.id);
});

test('the first answer wins, and reaches a device that was away', async () => {
  const device = await hub.connect();
  const viewer = await ask(hub, 'ada', 'hello');
  device.emit(await device.next('run'), 1, approval('inb_00000001'));
  const { item: id } = await viewer.until('ask');
  device.cut();
  const answers = await Promise.allSettled(
    (['allow', 'deny'] as const).map((decision) => hub.call('POST /inbox/:id/answer', { id, body: { decision } })),
  );
  expect(answers.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: { code: 'settled' } }]);
  const decision = answers[0].status === 'fulfilled' ? 'allow' : 'deny';
  expect((await (await hub.connect()).next('answer')).answer).toEqual({ decision });
  expect((await hub.call('GET /inbox', {})).items).toEqual([]);
});

test("a turn's inbox items and token end with it", async () => {
  const device = await hub.connect();
  const viewer = await ask(hub, 'ada', 'hello');
  const run = await device.next('run');
  const asTurn = apiClient(hub.url, run.token);
  device.emit(run, 1, approval('inb_00000001'));
  const { item: id } = await viewer.until('ask');
  expect((await asTurn.call('POST /tools/read_messages', { body: {} })).messages).toMatchObject([{ text: 'hello' }]);
  device.emit(run, 2, { type: 'end', status: 'interrupted' });
  await viewer.until('end');
  await expect(hub.call('POST /inbox/:id/answer', { id, body: { decision: 'allow' } })).rejects.toMatchObject({
    code: 'settled',
  });
  await expect(asTurn.call('POST /tools/read_messages', { body: {} })).rejects.toMatchObject({
    code: 'unauthenticated',
  });
});

test('a viewer that is ahead of the database waits for the resend, and gets nothing twice', async () => {
  const device = await hub.connect();
  const { turn } = await hub.call('POST /ask', { body: { agent: 'ada', text: 'hello' } });
  const run = await device.next('run');
  const viewer = watch(hub, turn, '1.2');
  await viewer.until('wait');
  device.emit(run, 1, say('a'), say('b'), say('c'), DONE);
  expect((await viewer.until('end')).reply).toBe('abc');
  expect(viewer.text()).toBe('c');
});

test('every viewer gets the reply whole and once, through any cuts, repeats and restarts', async () => {
  const fault = fc.constantFrom('send', 'send', 'send', 'repeat', 'cut', 'reload', 'restart');
  await fc.assert(
    fc.asyncProperty(fc.array(fault, { minLength: 5, maxLength: 25, size: 'max' }), async (faults) => {
      let device = await hub.connect();
      const { turn } = await hub.call('POST /ask', { body: { agent: 'ada', text: 'count' } });
      const run = await device.next('run');
      const journal: DeviceEvent[] = [START];
      device.emit(run, 1, START);
      let viewer = watch(hub, turn);
      let shown = '';
      const reload = async () => {
        await viewer.close();
        shown += viewer.text();
        cursor = viewer.cursor() ?? cursor;
        viewer = watch(hub, turn, cursor);
      };
      let cursor: string | undefined;
      for (const step of faults) {
        if (step === 'send') {
          const text = `${journal.length} `;
          device.emit(run, journal.push(say(text)), say(text));
          if (journal.length % 2) await viewer.until('text', (event) => event.text === text);
        } else if (step === 'repeat') device.emit(run, 1, ...journal);
        else if (step === 'reload') await reload();
        else {
          device.cut();
          if (step === 'restart') await reload().then(hub.restart);
          device = await hub.connect();
          const { acked, epoch } = await device.next('run');
          expect(epoch).toBe(run.epoch);
          if (acked < journal.length) device.emit(run, acked + 1, ...journal.slice(acked));
        }
      }
      device.emit(run, journal.length + 1, DONE);
      const whole = journal.map((event) => (event.type === 'text' ? event.text : '')).join('');
      expect(await viewer.until('end')).toMatchObject({ status: 'done', reply: whole });
      expect(shown + viewer.text()).toBe(whole);
      const late = watch(hub, turn);
      await late.until('end');
      expect(late.text()).toBe(whole);
    }),
    { seed: 20, numRuns: 30 },
  );
});
