import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect } from 'vitest';
import type { Home } from '../src/home/paths.ts';
import { effectsIn, type Job, promptOf, release } from './kit/fake-worker.ts';
import { expectNextRuns, expectWhole, halfway, test, until } from './kit/fault-test.ts';
import type { Viewer } from './kit/fault-viewer.ts';
import { makeRepository } from './kit/repository.ts';

const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

const saysOffline = ({ events }: Viewer) =>
  events.some((one) => one.type === 'wait' && one.reason?.includes('offline'));

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It has just ended by itself.
    }
  }
}

// The first two wait out the heartbeat, and the rest run meanwhile.
describe.concurrent('between a hub and its device', { timeout: 120_000 }, () => {
  test('a link that dies without closing shows as offline, and mends itself', async ({ open }) => {
    const rig = await open();
    const turn = await halfway(rig);
    rig.link.refusing = true;
    rig.link.silence('both');
    release(rig.folder, turn.job);
    await until(() => saysOffline(turn));
    rig.link.refusing = false;
    await expectWhole(rig, turn);
  });

  test('a turn waits for a computer that sleeps, and goes on when it wakes', async ({ open }) => {
    const rig = await open();
    const turn = await halfway(rig);
    const asleep = [rig.pair.device.pid, ...rig.workers()];
    signal(asleep, 'SIGSTOP');
    await until(() => saysOffline(turn));
    const queued = await rig.start({ id: 2, tokens: 2, call: true }, turn.conversation);
    signal(asleep, 'SIGCONT');
    await expectWhole(rig, turn);
    await expectWhole(rig, queued);
  });

  test("Claude Code's reply arrives whole and once when the hub is killed, or the link cut", async ({ open }) => {
    const rig = await open({ real: true });
    const first = await halfway(rig);
    await rig.pair.hub.end('SIGKILL');
    release(rig.folder, first.job);
    await until(() => effectsIn(rig.folder).includes(1));
    await rig.pair.hub.start();
    await expectWhole(rig, first);

    const second = await halfway(rig, { id: 2 });
    rig.link.refusing = true;
    rig.link.cut();
    release(rig.folder, second.job);
    await until(() => effectsIn(rig.folder).includes(2) && saysOffline(second));
    rig.link.refusing = false;
    await expectWhole(rig, second);
    expect(rig.pair.model.requests).toHaveLength(4);
  });

  test('a turn whose claim is lost on the way starts once', async ({ open }) => {
    const rig = await open();
    await expectWhole(rig, await rig.start({ id: 1, tokens: 2 }));
    rig.link.silence('down');
    const turn = await rig.start({ id: 2, tokens: 2, call: true });
    await until(() => rig.link.dropped.down > 0);
    rig.link.cut('client');
    await expectWhole(rig, turn);
  });

  test('a task whose link dies during a slow clone starts once, and other turns run meanwhile', async ({ open }) => {
    const rig = await open();
    const { pair, link } = rig;
    const repo = makeRepository(pair, { 'a.txt': '' });
    const [cloning, go] = [join(rig.folder, 'cloning'), join(rig.folder, 'go')];
    const hook = `echo once >> '${cloning}'; until [ -e '${go}' ]; do sleep 0.05; done; exec`;
    repo.git('config', '--global', 'uploadpack.packObjectsHook', hook);
    const body = { agent: 'worker', repo: `file://${repo.remote}`, text: promptOf({ id: 1, tokens: 2 }) };
    await pair.cli(['allow', '--remote', body.repo]);
    const viewer = rig.view((await pair.call('POST /tasks', { body })).turn);
    await until(() => viewer.end || existsSync(cloning));
    expect(viewer.end).toBeUndefined();
    link.silence('both');
    link.cut('client');
    await until(() => link.links > 1);
    await expectWhole(rig, await rig.start({ id: 2, tokens: 2, call: true }));
    expect(readFileSync(cloning, 'utf8')).toBe('once\n');
    writeFileSync(go, '');
    await viewer.finished;
    expect(viewer.end).toMatchObject({ status: 'done', reply: expect.stringMatching(/^1\.0\s+1\.1 $/) });
    expect(viewer.events.filter(({ type }) => type === 'start')).toHaveLength(1);
  });

  test('a turn that is stopped while its device is cut off stays stopped, and ends there too', async ({ open }) => {
    const rig = await open();
    const turn = await halfway(rig);
    const workers = rig.workers();
    rig.link.refusing = true;
    rig.link.cut();
    await rig.pair.call('POST /turns/:id/stop', { id: turn.turn });
    await turn.finished;
    rig.link.refusing = false;
    await expectNextRuns(rig, turn);
    expect(await rig.pair.call('GET /turns/:id', { id: turn.turn })).toMatchObject({ status: 'stopped' });
    expect(effectsIn(rig.folder)).not.toContain(1);
    await until(() => !workers.every((pid) => rig.workers().includes(pid)));
  });

  test('a turn and an approval outlast any jump of a clock', async ({ open }) => {
    const preload = fileURLToPath(new URL('./kit/fault-clock.cjs', import.meta.url));
    const rig = await open({ agents: ['careful'], env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` } });
    const { pair } = rig;
    let conversation: string | undefined;
    async function jumpDuring(job: Job, { root }: Home, by: number) {
      const turn = await rig.start(job, conversation);
      conversation = turn.conversation;
      await until(() => (job.call ? turn.events.some(({ type }) => type === 'ask') : turn.text));
      writeFileSync(join(root, 'clock.new'), String(by));
      renameSync(join(root, 'clock.new'), join(root, 'clock'));
      rig.link.cut();
      return turn;
    }
    async function allow() {
      const [{ id }] = (await pair.call('GET /inbox', {})).items;
      await pair.call('POST /inbox/:id/answer', { id, body: { decision: 'allow' } });
    }

    const harmless = [
      [pair.home, YEAR_MS],
      [pair.home, -YEAR_MS],
      [pair.hubHome, -YEAR_MS],
    ] as const;
    for (const [id, [home, by]] of harmless.entries()) {
      const turn = await jumpDuring({ id, tokens: 4, call: true }, home, by);
      await allow();
      await expectWhole(rig, turn);
    }
    await expectWhole(rig, await jumpDuring({ id: 3, tokens: 4, hold: true }, pair.hubHome, YEAR_MS));
    const late = await jumpDuring({ id: 4, tokens: 4, call: true }, pair.hubHome, 2 * YEAR_MS);
    await allow();
    await expectWhole(rig, late);
    expect(effectsIn(rig.folder)).toEqual([0, 1, 2, 4]);
  });
});
