import { readFileSync } from 'node:fs';
import { sql } from 'kysely';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../src/hub/db/open.ts';
import { contentsOf, databaseOf } from './kit/database.ts';
import { putFile } from './kit/files.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';

let hub: TestHub;
beforeEach(async () => {
  hub = await startTestHub();
});
afterEach(() => hub.close());

test('huge numbers, NULs, letter case and the order of names mean the same in either database', async () => {
  await hub.connect();
  await hub.call('POST /agents', { body: { name: 'ada', device: 'laptop' } });
  const [room] = (await hub.call('GET /rooms', {})).rooms;
  const posted = await hub.call('POST /rooms/:id/messages', { id: room.id, body: { text: '@ada Écrire 100%' } });
  const huge = Number.MAX_SAFE_INTEGER;
  const read = async (query: object) =>
    (await hub.call('GET /conversations/:id/messages', { id: posted.conversation, query })).messages.length;
  expect([await read({ before: huge }), await read({ after: huge })]).toEqual([2, 0]);
  for (const before of [1.5, 1e30]) await expect(read({ before })).rejects.toMatchObject({ code: 'invalid_request' });
  const hits = async (query: object) => (await hub.call('GET /search', { query: { q: 'ada', ...query } })).results;
  expect([await hits({ since: huge }), await hits({ until: -huge })]).toEqual([[], []]);
  expect(await hits({ since: -huge, until: huge })).toHaveLength(1);
  await expect(hub.call('GET /rooms/:id', { id: 'a\0b' })).rejects.toMatchObject({ code: 'not_found' });

  for (const [q, count] of Object.entries({ ÉCRIRE: 1, '0%': 1, 'É%0': 0, '\\': 0 }))
    expect((await hub.call('GET /overview/devices', { query: { q } })).devices, q).toHaveLength(count);

  const paths = ['a-z', 'a/b', 'a_a', 'ab', 'z', 'é'];
  for (const path of paths.toReversed()) await putFile(hub, path, 0, path);
  expect((await hub.call('GET /files', {})).files.map(({ path }) => path)).toEqual(paths);

  const db = databaseOf(hub);
  onTestFinished(() => db.destroy());
  const rooms = (operator: 'in' | 'not in') => db.selectFrom('rooms').select('id').where('id', operator, []).execute();
  expect([await rooms('in'), await rooms('not in')]).toEqual([[], [{ id: room.id }]]);
});

test('a database of a newer Gangway is refused and left as it was', async () => {
  const newer = { databaseUrl: hub.databaseUrl, home: { ...hub.home, database: `${hub.home.root}/newer` } };
  const db = databaseOf(newer);
  await sql`create table if not exists migrations (version integer primary key)`.execute(db);
  await sql`insert into migrations values (9999)`.execute(db);
  await db.destroy();
  const stored = async () => (newer.databaseUrl ? contentsOf(newer) : readFileSync(newer.home.database));
  const before = await stored();
  const opening = openDatabase(newer.home, newer.databaseUrl ? { url: newer.databaseUrl } : undefined);
  await expect(opening).rejects.toMatchObject({ code: 'database_newer' });
  expect(await stored()).toEqual(before);
});

test('a quiet member still finds their own audit entries and device among those of a busy team', async () => {
  const [ann, bob] = [await addPerson(hub, 'Ann'), await addPerson(hub, 'Bob')];
  await hub.addDevice('desk', 1, ann);
  await ann.call('POST /agents', { body: { name: 'ada' } });
  const { turn } = await bob.call('POST /ask', { body: { agent: 'ada', text: 'Hello' } });
  await hub.call('POST /turns/:id/stop', { id: turn });
  const seen = () => Promise.all([ann, bob].map(async ({ call }) => (await call('GET /audit', {})).entries));
  const before = await seen();
  for (const entries of before) expect(entries.filter((entry) => entry.turn?.id === turn)).toHaveLength(2);

  const db = databaseOf(hub);
  onTestFinished(() => db.destroy());
  const [{ id: workspace }] = (await hub.call('GET /me', {})).workspaces;
  const other = { workspace, at: 1, action: 'room', outcome: 'added', subject: '' } as const;
  const others = Array.from({ length: 2_100 }, (_, index) => ({ ...other, id: `aud_z${index}` }));
  await db.insertInto('audit').values(others).execute();
  expect(await seen()).toEqual(before);
  expect(await ann.call('GET /overview/devices', { query: { devices: 1 } })).toMatchObject({
    devices: [{ label: 'desk', sessions: [{ title: 'Hello' }] }],
    more: true,
  });
});
