import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addPerson } from './kit/people.ts';
import { startTransferRig, type TransferRig } from './kit/transfer-rig.ts';

const MIB = 2 ** 20;
const BIG = randomBytes(6 * MIB);
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

let rig: TransferRig;
beforeAll(async () => {
  rig = await startTransferRig({ proxied: true });
});
afterAll(() => rig.close());

const received = (...names: string[]) => join(rig.desktop.received, ...names);
const partOf = (id: string) => received('.gangway-partial', `${id}.part`);
const sizeOf = (path: string) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const look = (id: string) => rig.call('GET /transfers/:id', { id });
const sent = async (path: string) => rig.ended((await rig.send(path)).id);
const noPartials = () => expect.poll(() => fs.existsSync(received('.gangway-partial'))).toBe(false);

/** A transfer whose receiver hears nothing more after about a third. */
async function stalled<T>(start: () => T) {
  const newest = async () => (await rig.call('GET /transfers', {})).transfers[0];
  const { links } = rig.proxy;
  rig.proxy.cut();
  await expect.poll(() => rig.proxy.links).toBeGreaterThan(links);
  rig.proxy.silence('down', 3 * MIB);
  const started = start();
  await expect.poll(async () => sizeOf(partOf((await newest())?.id))).toBeGreaterThan(MIB);
  return { id: (await newest()).id, started };
}

test('a file lands once, private, under a safe name, beside what is there and never through a link', async () => {
  const path = rig.file('notes.tar.gz', BIG);
  const byHand = await rig.hubCli(['send', path, '--from', 'laptop', '--to', 'Desktop', '--json']);
  expect(JSON.parse(byHand.stdout)).toMatchObject({
    state: 'done',
    sha256: sha256(BIG),
    landedAt: received('notes.tar.gz'),
  });
  expect(fs.readFileSync(received('notes.tar.gz')).equals(BIG)).toBe(true);
  expect(fs.statSync(received('notes.tar.gz')).mode & 0o777).toBe(0o600);

  const elsewhere = join(rig.folder(), 'target');
  fs.symlinkSync(elsewhere, received('notes (2).tar.gz'));
  rig.file('notes.tar.gz', '');
  fs.writeFileSync(rig.home.login, JSON.stringify({ url: rig.url, token: rig.token }));
  const relative = await rig.cli(['send', 'project/notes.tar.gz', '--to', 'desktop']);
  expect(relative.stdout).toBe(`notes.tar.gz is on desktop, at ${received('notes (3).tar.gz')}\n`);
  expect([fs.existsSync(elsewhere), sizeOf(received('notes.tar.gz'))]).toEqual([false, BIG.length]);

  const odd = rig.file('.a\\b\n\u202e.txt', 'x');
  const [first, repeat] = await Promise.all([rig.send(odd, 'key'), rig.send(odd, 'key')]);
  expect(repeat.id).toBe(first.id);
  expect((await rig.ended(first.id)).landedAt).toBe(received('_a_b__.txt'));

  const admin = await addPerson(rig, 'Admin', 'admin');
  expect((await admin.call('GET /transfers', {})).transfers).toEqual([]);
  for (const route of ['GET /transfers/:id', 'POST /transfers/:id/cancel'] as const)
    await expect(admin.call(route, { id: first.id })).rejects.toMatchObject({ code: 'not_found' });
  const { device } = await admin.call('POST /devices', { body: { label: 'theirs' } });
  for (const [from, to] of [
    [first.from.id, device.id],
    [device.id, first.to.id],
  ])
    await expect(admin.call('POST /transfers', { body: { from, to, path } })).rejects.toMatchObject({
      code: 'not_found',
    });
});

test('only a regular file in an allowed folder leaves, and never a login', async () => {
  const project = dirname(rig.file('plain', 'x'));
  const outside = rig.folder();
  fs.writeFileSync(join(outside, 'secret'), 'x');
  fs.symlinkSync(join(outside, 'secret'), join(project, 'link'));
  fs.symlinkSync(outside, join(project, 'door'));
  fs.mkdirSync(join(project, '../.ssh'));
  fs.writeFileSync(join(project, '../.ssh/id'), 'x');
  execFileSync('mkfifo', [join(project, 'fifo')]);
  const refusals = {
    [join(outside, 'secret')]: 'is in no allowed folder',
    '~/project/../../secret': 'is in no allowed folder',
    '~/project/link': 'is a link',
    '~/project/door/secret': 'lies behind one',
    '~/project/fifo': 'not a regular file',
    '~/project': 'not a regular file',
    '~/project/none': 'does not exist',
    '~/.ssh/id': 'logins or keys',
    [rig.home.pairing]: "Gangway's own state",
    'project/plain': 'relative path',
  };
  for (const [path, reason] of Object.entries(refusals))
    expect(await rig.send(path), path).toMatchObject({ state: 'failed', reason: expect.stringContaining(reason) });
  await rig.cli(['allow', '--mode', 'assistant']);
  expect((await rig.send('~/project/plain')).reason).toContain('Set transfers.send');
  await rig.cli(['allow', '--mode', 'coding']);
});

test('it goes on from what the receiver has, after each of the three is killed, and says why it waits', async () => {
  const { id } = await stalled(() => rig.send(rig.file('resumed', BIG)));
  await rig.desktop.end('SIGKILL');
  await rig.device.end('SIGKILL');
  rig.proxy.cut();
  await expect.poll(async () => (await look(id)).reason).toContain('laptop and desktop are offline');
  await rig.hub.end('SIGKILL');
  await rig.hub.start();
  await rig.desktop.start();
  await expect.poll(async () => (await look(id)).reason).toContain('laptop is offline');
  // Too little for the whole file, in base64, to cross again.
  rig.proxy.silence('down', 7.5 * MIB);
  await rig.device.start();
  expect(await rig.ended(id)).toMatchObject({ state: 'done', sha256: sha256(BIG) });
  expect(fs.readFileSync(received('resumed')).equals(BIG)).toBe(true);
  await noPartials();
  rig.proxy.cut();
});

test('a source that changes, or a copy that is damaged, fails and leaves nothing', async () => {
  const path = rig.file('spoilt', BIG);
  const damages = {
    'has changed since': () => fs.writeFileSync(path, Buffer.from(BIG).reverse()),
    'another SHA-256': (id: string) => fs.writeFileSync(partOf(id), 'damage', { flag: 'r+' }),
  };
  for (const [reason, damage] of Object.entries(damages)) {
    const { id } = await stalled(() => rig.send(path));
    damage(id);
    rig.proxy.cut();
    expect(await rig.ended(id)).toMatchObject({ state: 'failed', reason: expect.stringContaining(reason) });
    await noPartials();
  }
  expect(fs.existsSync(received('spoilt'))).toBe(false);
});

test('Ctrl+C cancels; a receiver that was away then clears up, and lands nothing twice', async () => {
  const landed = await sent(rig.file('once', 'x'));
  await noPartials();
  const path = rig.file('cancelled', BIG);
  const { id, started } = await stalled(() => rig.hubCli(['send', path, '--from', 'laptop', '--to', 'desktop']));
  await rig.desktop.end('SIGKILL');
  rig.proxy.cut();
  await expect.poll(started.stderr).toContain('desktop is offline');
  started.child.kill('SIGINT');
  expect(await started).toMatchObject({ code: 130, stderr: expect.stringContaining('was cancelled') });
  expect(fs.existsSync(partOf(id))).toBe(true);

  fs.writeFileSync(partOf('trf_stale'), 'x');
  fs.utimesSync(partOf('trf_stale'), 1, 1);
  // As if the receiver had died right after giving the file its name.
  fs.linkSync(received('once'), partOf(landed.id));
  const db = new DatabaseSync(rig.hubHome.database, { timeout: 10_000 });
  db.prepare(`update transfers set state = 'checking', "endedAt" = null, "clearedAt" = null where id = ?`).run(
    landed.id,
  );
  db.close();
  await expect(rig.call('POST /transfers/:id/cancel', { id: landed.id })).rejects.toMatchObject({ code: 'conflict' });
  await rig.desktop.start();
  expect(await rig.ended(landed.id)).toMatchObject({ state: 'done', landedAt: received('once') });
  await noPartials();
  expect(fs.readdirSync(received()).filter((name) => /^(once|cancelled)/.test(name))).toEqual(['once']);
});

test('a receiver that is full, over its bound or closed refuses, and a removed one ends the wait', async () => {
  const [big, huge] = [rig.file('big', BIG), rig.file('huge', '')];
  fs.truncateSync(huge, 8 * 2 ** 40);
  expect((await sent(huge)).reason).toContain('raise transfers.maxGb');
  await rig.desktop.end();
  await rig.desktop.start({ maxGb: 10_000 }, 2048);
  expect((await sent(huge)).reason).toMatch(/^On desktop: It needs 8 TB .* free/);
  expect((await sent(big)).reason).toContain('has no room for it');
  await noPartials();
  await rig.desktop.end();
  await rig.desktop.start({ receive: false });
  expect((await sent(big)).reason).toContain('Receiving files is turned off');
  await rig.desktop.end();
  const { id, to } = await rig.send(big);
  await rig.call('DELETE /devices/:id', { id: to.id });
  expect(await look(id)).toMatchObject({ state: 'failed', reason: 'The device desktop was removed.' });
});
