import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { journalPath } from '../src/device/turns/journal.ts';
import { effectsIn, promptOf, release } from './kit/fake-worker.ts';
import type { FaultRig } from './kit/fault-rig.ts';
import { expectNextRuns, expectWhole, halfway, hasEnded, test, until } from './kit/fault-test.ts';
import { addPerson } from './kit/people.ts';
import { killAll } from './kit/stack-process.ts';

const ONE_SLOT = { config: { slots: 1 } };
const NOTHING_WARM = { config: { warm: { max: 0 } } };

const journalOf = ({ pair }: FaultRig, turn: string) => journalPath(pair.home.journals, turn);

async function crash({ pair, link }: FaultRig): Promise<void> {
  await pair.device.end('SIGKILL');
  link.cut();
  await pair.device.start();
}

describe.concurrent('on a device', { timeout: 120_000 }, () => {
  test('Stop ends a harness that ignores it and SIGTERM, with all that it started', async ({ open }) => {
    const rig = await open(NOTHING_WARM);
    const turn = await halfway(rig, { deaf: true, fork: true });
    await until(() => rig.workers().length >= 3);
    const stoppedAt = Date.now();
    await rig.pair.call('POST /turns/:id/stop', { id: turn.turn });
    await turn.finished;
    expect(turn.end).toMatchObject({ status: 'stopped', reply: turn.text });
    await until(() => rig.workers().length === 0);
    expect(Date.now() - stoppedAt).toBeLessThan(10_000);
    await expectNextRuns(rig, turn);
  });

  test('first messages arrive once and in order, however long their harness takes to start', async ({ open }) => {
    const rig = await open();
    writeFileSync(join(rig.folder, 'slow-start'), '');
    async function converse(id: number) {
      const first = await rig.start({ id, tokens: 2, call: true });
      const second = await rig.start({ id: id + 1, tokens: 2, call: true }, first.conversation);
      for (const turn of [first, second]) await expectWhole(rig, turn);
      expect(effectsIn(rig.folder).filter((one) => one === id || one === id + 1)).toEqual([id, id + 1]);
    }
    await Promise.all([0, 2, 4, 6].map(converse));
  });

  test("a teammate's turn is held to the owner's ceiling, and is recorded as theirs", async ({ open }) => {
    const rig = await open({ agents: ['careful'] });
    const { pair } = rig;
    const bo = await addPerson(pair, 'Bo');
    const text = promptOf({ id: 1, tokens: 2, call: true });
    const ask = async () => rig.view((await bo.call('POST /ask', { body: { agent: 'careful', text } })).turn);
    const turn = await ask();
    await until(() => turn.events.some(({ type }) => type === 'ask'));
    const [{ id }] = (await pair.call('GET /inbox', {})).items;
    const body = { decision: 'allow' } as const;
    await expect(bo.call('POST /inbox/:id/answer', { id, body })).rejects.toMatchObject({ code: 'forbidden' });
    await pair.call('POST /inbox/:id/answer', { id, body });
    await turn.finished;
    const { entries } = await pair.call('GET /audit', { query: { action: 'approval' } });
    const { person } = await pair.call('GET /me', {});
    expect(entries).toMatchObject([{ requester: { id: bo.id }, by: { id: person.id } }]);

    await pair.cli(['allow', '--requesters', 'owner']);
    const refused = await ask();
    await refused.finished;
    expect(refused.end).toMatchObject({ status: 'failed', reason: expect.stringContaining('requests from Bo') });
    expect(effectsIn(rig.folder)).toEqual([1]);
  });

  test('three requests at once, one for an invented tool, are all shown and answered last first', async ({ open }) => {
    const rig = await open({ agents: ['careful'] });
    const turn = await rig.start({ id: 9, tokens: 2, three: true });
    await until(() => turn.events.filter(({ type }) => type === 'ask').length === 3);
    const { items } = await rig.pair.call('GET /inbox', {});
    for (const [n, last] of [2, 1, 0].entries()) {
      const id = items.find((item) => JSON.stringify(item).includes(`echo ${last}`))?.id ?? '';
      await rig.pair.call('POST /inbox/:id/answer', { id, body: { decision: 'allow' } });
      await until(() => effectsIn(rig.folder).length > n);
    }
    await expectWhole(rig, turn);
    expect(effectsIn(rig.folder)).toEqual([2, 1, 0]);
  });

  test('a finished reply arrives once when the device is killed before, while or after sending it', async ({
    open,
  }) => {
    const rig = await open(ONE_SLOT);
    for (const [id, bytes] of [0, 300].entries()) {
      const turn = await halfway(rig, { id });
      rig.link.silence('up', bytes);
      release(rig.folder, turn.job);
      await until(() => hasEnded(rig, turn.turn));
      await crash(rig);
      await expectWhole(rig, turn);
    }
    const unacknowledged = await halfway(rig, { id: 2 });
    rig.link.silence('down');
    await expectWhole(rig, unacknowledged);
    await crash(rig);
    await expectNextRuns(rig, unacknowledged);
    await expectWhole(rig, unacknowledged);
  });

  test('a turn goes on after a crash that tore the last line of its journal', async ({ open }) => {
    const rig = await open();
    const turn = await halfway(rig);
    await rig.pair.device.end('SIGKILL');
    appendFileSync(journalOf(rig, turn.turn), '{"at":1,"epoch":1,"seq":99,"event":{"type":"text","text":"to');
    await rig.pair.device.start();
    await expectWhole(rig, turn);
    const lines = readFileSync(journalOf(rig, turn.turn), 'utf8').trim().split('\n');
    expect(() => lines.map((line) => JSON.parse(line))).not.toThrow();
  });

  test('nothing that a harness started outlives a killed device', async ({ open }) => {
    const rig = await open();
    await halfway(rig, { deaf: true, fork: true });
    await until(() => rig.workers().length >= 3);
    await rig.pair.device.end('SIGKILL');
    await until(() => rig.workers().length === 0);
  });

  test('an approval expires with its harness, and a late Allow runs nothing', async ({ open }) => {
    const rig = await open({ agents: ['careful'] });
    const turn = await rig.start({ id: 1, tokens: 4, call: true });
    await until(() => turn.events.some(({ type }) => type === 'ask'));
    const [{ id }] = (await rig.pair.call('GET /inbox', {})).items;
    killAll(rig.workers());
    await until(() => turn.events.some((event) => event.type === 'answered' && event.outcome === 'expired'));
    const late = rig.pair.call('POST /inbox/:id/answer', { id, body: { decision: 'allow' } });
    await expect(late).rejects.toMatchObject({ code: 'settled' });
    await turn.finished;
    expect(turn.end).toMatchObject({ status: 'interrupted', reply: '1.0 1.1 ' });
    expect(effectsIn(rig.folder)).toEqual([]);
  });

  test('no grandchild is left after a change of model, or once its agent is removed', async ({ open }) => {
    const rig = await open();
    const { pair } = rig;
    const id = (await pair.call('GET /agents', { query: {} })).agents[0].id;
    const sleepers = () => rig.workers().filter((pid) => nameOf(pid) === 'sleep');
    async function fork(job: number) {
      const turn = await rig.start({ id: job, tokens: 2, fork: true });
      await expectWhole(rig, turn);
      await until(() => sleepers().length >= 2);
      return turn;
    }

    const first = await fork(1);
    await pair.call('PATCH /agents/:id', { id, body: { model: 'another' } });
    await expectNextRuns(rig, first);
    await until(() => sleepers().length === 0);

    await fork(2);
    await pair.call('DELETE /agents/:id', { id });
    await until(() => rig.workers().length === 0);
  });

  test('no process is left once a conversation is archived and has gone idle', async ({ open }) => {
    const rig = await open({ config: { warm: { idleMinutes: 0.03 } } });
    const turn = await halfway(rig, { fork: true });
    await until(() => rig.workers().length >= 3);
    await expectWhole(rig, turn);
    await rig.pair.call('PATCH /conversations/:id', { id: turn.conversation, body: { archived: true } });
    await until(() => rig.workers().length === 0);
  });
});

function nameOf(pid: number): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/comm`, 'utf8').trim();
  } catch {
    return undefined;
  }
}
