import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { type Home, homeAt, makePrivateFolder } from '../src/home/paths.ts';
import { backUp } from '../src/hub/backup/backup.ts';
import { decode, encode } from '../src/hub/backup/format.ts';
import { inTransaction, type Place } from '../src/hub/backup/place.ts';
import { restore } from '../src/hub/backup/restore.ts';
import { writeWhole } from '../src/hub/backup/write-whole.ts';
import { migrateIn, SCHEMA_VERSION } from '../src/hub/db/migrations.ts';
import { ownCertificate } from '../src/hub/http/certificate.ts';
import { startHub } from '../src/hub/start.ts';
import { putFile } from './kit/files.ts';
import { heldText } from './kit/model.ts';
import { type Postgres, startPostgres } from './kit/postgres.ts';
import { connectDevice } from './kit/simulated-device.ts';
import { startScratch, startStack } from './kit/stack.ts';
import { apiClient } from './kit/stack-api.ts';
import { firstLine } from './kit/stack-process.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');
const RELEASES = readdirSync(FIXTURES).filter((name) => name.endsWith('.backup'));
const FIXTURE = join(FIXTURES, RELEASES[0] ?? '');
const root = mkdtempSync(join(tmpdir(), 'gangway-backup-'));
let server: Postgres;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(async () => {
  await server.close();
  rmSync(root, { recursive: true, force: true });
});

const newFile = () => join(mkdtempSync(join(root, 'file-')), 'hub.backup');

async function newPlace(database: string): Promise<Place> {
  const home = homeAt(mkdtempSync(join(root, 'home-')));
  return { home, postgres: database === 'PostgreSQL' ? { url: await server.newDatabase() } : undefined };
}

const ownerToken = (home: Home) => readFileSync(home.ownerToken, 'utf8');

async function start(place: Place) {
  const log = pino({ level: 'silent' });
  const hub = await startHub({ ...place, port: 0, webRoot: root, version: '0.0.0', notice: null, log });
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= hub.close());
  onTestFinished(close);
  const token = ownerToken(place.home);
  return { ...hub, ...apiClient(hub.url, token), token, close };
}

const download = async (url: string, token: string, path: string) =>
  Buffer.from(
    await (await fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } })).arrayBuffer(),
  );

describe.for([
  ['SQLite', 'PostgreSQL'],
  ['PostgreSQL', 'SQLite'],
])('on %s', ([database, other]) => {
  test.for(RELEASES)('%s restores over a hub that was only started, and all in it works', async (name) => {
    const known = JSON.parse(readFileSync(join(FIXTURES, name.replace(/backup$/, 'json')), 'utf8'));
    const [{ ids }, file, place] = [known, join(FIXTURES, name), await newPlace(database)];
    const unused = await start(place);
    await unused.pairLocalDevice('server');
    if (place.postgres) await expect(restore(place, file)).rejects.toThrow('Stop every replica');
    await unused.close();
    expect(await restore(place, file)).toMatchObject({ unpaired: 'laptop', interrupted: 2 });
    await expect(restore(place, file)).rejects.toMatchObject({ code: 'not_empty' });

    const { url } = await start(place);
    const { call } = apiClient(url, known.session);
    expect((await apiClient(url, known.token).call('GET /me', {})).person.name).toBe('Author');
    expect((await ownCertificate(place.home.tls, [])).pin).toBe(known.pin);
    expect(await download(url, known.token, `/files/${ids.bytes}/content`)).toEqual(Buffer.from([0, 255, 1, 254]));
    expect(String(await download(url, known.token, `/attachments/${ids.attachment}`))).toBe('roommark findable');
    expect(await call('GET /turns/:id', { id: ids.answered })).toMatchObject({ status: 'done', reply: 'Grüße 👋' });
    expect(JSON.stringify(await call('GET /peers', {}))).toContain('codex');
    const admin = apiClient(url, known.admin);
    expect(JSON.stringify(await admin.call('GET /fuel', {}))).toMatch(/"hint":"\w+","problem":null/);
    const lists = {
      transfer: call('GET /transfers', {}),
      ...{ agent: call('GET /agents', {}), device: call('GET /devices', {}), room: call('GET /rooms', {}) },
      ...{ item: call('GET /inbox', {}), task: call('GET /tasks', {}), job: call('GET /jobs', {}) },
      ...{ decision: call('GET /decisions', {}), schedule: call('GET /schedules', {}) },
      ...{ budget: admin.call('GET /budgets', {}), invitation: admin.call('GET /invitations', {}) },
    };
    for (const [what, list] of Object.entries(lists)) expect(JSON.stringify(await list), what).toContain(ids[what]);
    const kindsFound = async () =>
      (await call('GET /search', { query: { q: 'findable' } })).results.map((one) => one.kind);
    await expect.poll(kindsFound).toEqual(expect.arrayContaining(['message', 'file', 'decision', 'job']));
    const signature = `sha256=${createHmac('sha256', known.hook.secret).update('{}').digest('hex')}`;
    const delivery = { method: 'POST', headers: { 'x-hub-signature-256': signature }, body: '{}' };
    expect(await (await fetch(url + known.hook.path, delivery)).json()).toMatchObject({ turn: expect.any(String) });
  });

  test(`a hub that is being written to moves to ${other}, and no turn runs twice`, async () => {
    const [from, file] = [await newPlace(database), newFile()];
    const old = await start(from);
    const { token } = await old.pairLocalDevice('laptop');
    const device = await connectDevice({ url: old.url, token }, 1);
    await old.call('POST /agents', { body: { name: 'ada' } });
    await old.call('PUT /fuel/:id', { id: 'anthropic', body: { key: 'a-key-that-is-long-enough' } });
    const blob = randomBytes(3 * 2 ** 20);
    const [large, empty] = [await putFile(old, 'large.bin', 0, blob), await putFile(old, 'empty.bin', 0, '')];
    const ask = async (text: string) => (await old.call('POST /ask', { body: { agent: 'ada', text } })).turn;
    const [open, queued] = [await ask('one'), await ask('two')];
    device.emit(await device.next('run'), 1, { type: 'start', harness: 'claude-code' }, { type: 'text', text: 'Half' });
    await device.next('ack', ({ seq }) => seq === 2);
    // These are written while the tables are read, each to several of them.
    const meanwhile: Promise<unknown>[] = [];
    await backUp(from, file, { progress: () => meanwhile.push(ask('late')) });
    await Promise.all(meanwhile);
    await old.close();

    const [to, moved] = [await newPlace(other), await newPlace(other)];
    await restore(to, file, { sameComputer: true });
    const hub = await start(to);
    const back = await connectDevice({ url: hub.url, token }, 4);
    expect(back.welcome.turns).toEqual([open]);
    const run = await back.next('run');
    expect(run).toMatchObject({ turn: open, epoch: 1, acked: 2 });
    back.emit(run, 3, { type: 'text', text: ' and half' }, { type: 'end', status: 'done' });
    await back.next('release');
    expect(await hub.call('GET /turns/:id', { id: open })).toMatchObject({ status: 'done', reply: 'Half and half' });
    expect(await hub.call('GET /turns/:id', { id: queued })).toMatchObject({ status: 'interrupted' });
    expect((await download(hub.url, hub.token, `/files/${large.id}/content`)).equals(blob)).toBe(true);
    expect(await download(hub.url, hub.token, `/files/${empty.id}/content`)).toHaveLength(0);
    expect(JSON.stringify(await hub.call('GET /fuel', {}))).toContain('"problem":null');

    await restore(moved, file, { keepQueue: true });
    expect(await (await start(moved)).call('GET /turns/:id', { id: queued })).toMatchObject({ status: 'queued' });
  });

  test('an older backup is migrated, and one that fails halfway leaves the hub as it was', async () => {
    const [from, to, file, broken] = [await newPlace('SQLite'), await newPlace(database), newFile(), newFile()];
    makePrivateFolder(from.home.hub);
    await inTransaction(from, 'write', async (db) => {
      await migrateIn(db, 1);
      await sql`insert into people values ('per_1', 'Early', 1)`.execute(db);
    });
    await backUp(from, file);
    async function* orphan() {
      yield { table: 'reminders', columns: ['person'], rows: [['per_missing']] };
    }
    await writeWhole(broken, encode(await decode(file, 1), orphan()), false);
    await (await start(to)).close();
    const people = () => inTransaction(to, 'read', (db) => db.selectFrom('people').selectAll().execute());
    const before = await people();
    await expect(restore(to, broken)).rejects.toThrow('reminders');
    expect(await people()).toEqual(before);
    expect(await restore(to, file)).toMatchObject({ schema: 1, rows: 1 });
    expect(await people()).toMatchObject([{ name: 'Early', username: '' }]);
  });
});

test('a home whose hub has moved to PostgreSQL does not start on its old SQLite file', async () => {
  const [file, place] = [newFile(), await newPlace('PostgreSQL')];
  const { home } = place;
  await (await start({ home })).close();
  await backUp({ home }, file);
  await restore(place, file);
  await expect(start({ home })).rejects.toThrow('Set GANGWAY_DATABASE_URL');
  await start(place);
});

test('a cut, changed, foreign or newer file is refused before anything is made', async () => {
  const [place, file, sound] = [await newPlace('SQLite'), newFile(), readFileSync(FIXTURE)];
  const plain = gunzipSync(sound);
  const changed = Buffer.from(plain.toString('latin1').replace('Author', 'Editor'), 'latin1');
  for (const bytes of [
    sound.subarray(0, -4),
    sound.subarray(0, 900),
    gzipSync(changed),
    gzipSync(plain.subarray(0, -36)),
  ]) {
    writeFileSync(file, bytes);
    await expect(restore(place, file)).rejects.toThrow('cut short or damaged');
  }
  writeFileSync(file, 'SQLite format 3');
  await expect(restore(place, file)).rejects.toThrow('not a backup');
  const header = { ...(await decode(FIXTURE, SCHEMA_VERSION)), schema: SCHEMA_VERSION + 1 };
  await writeWhole(file, encode(header, (async function* () {})()), true);
  await expect(restore(place, file)).rejects.toThrow('newer Gangway');
  await expect(backUp(place, newFile())).rejects.toThrow('There is no hub');
  expect(readdirSync(place.home.root)).toEqual([]);
});

test('`gangway up` moves to a server, and its computer goes on as a paired device with its agent', async () => {
  const [laptop, remote, file] = [await startStack(), await startScratch(), newFile()];
  onTestFinished(async () => void (await Promise.all([laptop.close(), remote.close()])));
  const agent = await laptop.call('POST /agents', { body: { name: 'ada' } });
  const reply = heldText('Before', ' and after');
  laptop.model.script('Work', [reply]);
  const { turn } = await laptop.call('POST /ask', { body: { agent: 'ada', text: 'Work' } });
  const stored = () => inTransaction(laptop, 'read', (db) => db.selectFrom('events').select('seq').execute());
  await expect.poll(stored).not.toHaveLength(0);
  expect(await laptop.cli(['backup', file])).toMatchObject({ code: 0, stderr: '' });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await laptop.cli(['backup', file])).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect((await laptop.cli(['restore', file])).stderr).toContain('gangway stop');
  reply.release();
  const done = { status: 'done', reply: 'Before and after' };
  await expect.poll(() => laptop.call('GET /turns/:id', { id: turn })).toMatchObject(done);
  await laptop.cli(['stop']);
  rmSync(laptop.home.hub, { recursive: true });
  expect(await restore({ home: laptop.home }, file)).toMatchObject({ unpaired: null });

  const url = await server.newDatabase();
  const { unpaired } = JSON.parse((await remote.cli(['restore', file, '--json', '--database-url', url])).stdout);
  const ready = JSON.parse(await firstLine(remote.cli(['up', '--port', '0', '--json', '--database-url', url])));
  const pairing = await remote.cli(['device', 'pairing', unpaired]);
  expect(await laptop.cli(['pair'], { stdin: pairing.stdout })).toMatchObject({ code: 0 });
  await firstLine(laptop.cli(['start', '--port', '0', '--json']));
  const { call } = apiClient(ready.url, ownerToken(remote.home));
  const devices = async () => (await call('GET /devices', {})).devices;
  await expect.poll(devices).toMatchObject([
    { id: agent.device.id, kind: 'paired', online: true },
    { kind: 'local', online: true },
  ]);
  // The turn that was open in the backup comes from the journal, not from a second run.
  await expect.poll(() => call('GET /turns/:id', { id: turn })).toMatchObject(done);
  expect(laptop.model.requests.filter(({ prompt }) => prompt.includes('Work'))).toHaveLength(1);
  expect(await remote.cli(['ask', 'ada', 'Hello'])).toMatchObject({ code: 0 });
  expect(readdirSync(laptop.home.journals)).toHaveLength(2);

  // With no URL, it is still the database that this home's hub runs on.
  const again = JSON.parse((await remote.cli(['backup', file, '--force', '--json'])).stdout);
  expect(again.database).toBe(url.replace(/\/\/.*@/, '//'));
  expect(existsSync(remote.home.database)).toBe(false);
});
