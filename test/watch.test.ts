import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { journalPath } from '../src/device/turns/journal.ts';
import { makePrivateFolder } from '../src/home/paths.ts';
import { startTestHub } from './kit/hub.ts';
import { startScratch } from './kit/stack.ts';
import { apiClient } from './kit/stack-api.ts';

test('watch waits for a turn of the harness, names its log, and follows it to its end', async () => {
  const { cli, home, close } = await startScratch();
  onTestFinished(close);
  const log = (turn: string) => journalPath(makePrivateFolder(home.journals), turn);
  const write = (turn: string, entry: object) => appendFileSync(log(turn), `${JSON.stringify({ at: 1, ...entry })}\n`);
  const begin = (turn: string, harness: string) => {
    write(turn, { note: { type: 'begin', agent: 'dev', requester: 'Ada', prompt: `For ${harness}` } });
    write(turn, { event: { type: 'start', harness } });
  };
  const end = (turn: string) => write(turn, { event: { type: 'end', status: 'done' } });

  const watching = cli(['watch', 'codex', '--json']);
  await once(watching.child.stderr, 'data');
  begin('trn_2', 'opencode');
  end('trn_2');
  begin('trn_1', 'codex');
  await once(watching.child.stdout, 'data');
  write('trn_1', { event: { type: 'text', text: 'Later.' } });
  end('trn_1');
  const lines = (await watching).stdout.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { type: 'log', turn: 'trn_1', path: log('trn_1') },
    { type: 'prompt', text: 'For codex' },
    { type: 'text', text: 'Later.' },
    { type: 'end' },
  ]);

  const [newest, wrong] = await Promise.all([cli(['watch']), cli(['watch', 'codx'])]);
  expect(newest).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('For opencode'),
    stderr: `Log: ${log('trn_2')}\n`,
  });
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining('codex') });
});

test("a job's result names its log", async () => {
  const hub = await startTestHub();
  onTestFinished(hub.close);
  const device = await hub.addDevice('tower', 2);
  for (const name of ['lead', 'aide']) await hub.call('POST /agents', { body: { name, device: 'tower' } });
  await hub.call('POST /ask', { body: { agent: 'lead', text: 'Go' } });
  const lead = apiClient(hub.url, (await device.next('run')).token);
  const { job } = await lead.call('POST /tools/delegate', { body: { agent: 'aide', task: 'Help' } });
  const run = await device.next('run');
  device.emit(run, 1, { type: 'end', status: 'done' });
  const { log } = await lead.call('POST /tools/wait_job', { body: { job: job ?? '', hold: true } });
  expect(log).toEqual({ turn: run.turn, device: 'tower', command: `gangway transcript ${run.turn}` });
});
