import { Kysely } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { lock } from '../src/hub/db/locks.ts';
import { migrate } from '../src/hub/db/migrations.ts';
import { postgresDialect } from '../src/hub/db/postgres.ts';
import { refuseBareKey, sharedKey } from '../src/hub/db/shared-key.ts';
import type { Db } from '../src/hub/db/tables.ts';
import { projectServer } from './kit/database.ts';
import { startTestHub } from './kit/hub.ts';
import { startPair } from './kit/pair.ts';
import { newDatabase, query } from './kit/postgres.ts';
import { apiClient } from './kit/stack-api.ts';
import { firstLine } from './kit/stack-process.ts';
import { ask } from './kit/turns.ts';

const server = projectServer() ?? '';

function open(url: string): Db {
  const db: Db = new Kysely({ dialect: postgresDialect(url) });
  onTestFinished(() => db.destroy());
  return db;
}

async function start() {
  const hub = await startTestHub();
  onTestFinished(() => hub.close());
  const [{ id }] = (await hub.call('GET /rooms', {})).rooms;
  const post = (text: string) => hub.call('POST /rooms/:id/messages', { id, body: { text } });
  return { hub, post, url: hub.databaseUrl ?? '' };
}

test('replicas that start together migrate once, and a later one waits for no lock', async () => {
  const url = await newDatabase(server);
  const db = open(url);
  await Promise.all([db, open(url), open(url)].map(migrate));
  await db.transaction().execute(async (trx) => {
    await lock(trx, 'writes');
    await migrate(open(url));
  });
  const unlikeSqlite = `select table_name, column_name from information_schema.columns
    where table_schema = 'public' and table_name <> 'migrations'
    and (data_type = 'integer' or data_type = 'text' and collation_name is distinct from 'C')`;
  expect(await query(url, unlikeSqlite)).toEqual([]);
});

test('with no password or passphrase, no provider key is taken, and a key that has one is not laid bare', async () => {
  const url = await newDatabase(server);
  const db = open(url);
  await migrate(db);
  const bare = { url: url.replace(/:[^:@]+@/, '@') };
  const key = await sharedKey(db, bare, undefined);
  await expect(refuseBareKey(db)).rejects.toThrow('Set GANGWAY_HUB_KEY');
  for (const replica of [{ url }, bare]) expect(await sharedKey(db, replica, key)).toEqual(key);
  await refuseBareKey(db);
});

test('a database in another encoding is refused, with the mend', async () => {
  await query(server, "create database latin encoding 'LATIN1' template template0");
  await expect(migrate(open(new URL('latin', server).href))).rejects.toThrow(/in LATIN1.*encoding 'UTF8'/);
});

test('a replica goes on working when a newer one adds columns', async () => {
  const { hub, post, url } = await start();
  const { message: id } = await post('before');
  const calls = [() => hub.call('GET /messages/:id', { id }), () => post('inside a transaction')];
  for (const [index, call] of calls.entries()) {
    await Promise.all([call(), call(), call()]);
    for (const table of ['rooms', 'messages']) await query(url, `alter table ${table} add column later${index} text`);
    await Promise.all([call(), call(), call()]);
  }
  expect((await hub.call('GET /search', { query: { q: 'inside' } })).results).toHaveLength(6);
});

test('search finds a change that commits after a later one was indexed', async () => {
  const { hub, post, url } = await start();
  const count = async (q: string) => (await hub.call('GET /search', { query: { q } })).results.length;
  const { message } = await post('otter');
  expect(await count('otter')).toBe(1);
  await open(url)
    .transaction()
    .execute(async (slow) => {
      await slow.updateTable('messages').set({ text: 'beaver' }).where('id', '=', message).execute();
      await post('heron');
      expect([await count('heron'), await count('otter'), await count('beaver')]).toEqual([1, 1, 0]);
    });
  expect([await count('otter'), await count('beaver')]).toEqual([0, 1]);
});

test('Claude Code answers through the built hub, which has the reply again when started with --database-url', async () => {
  const url = await newDatabase(server);
  const pair = await startPair({ env: { GANGWAY_DATABASE_URL: url } });
  onTestFinished(() => pair.close());
  await pair.call('POST /agents', { body: { name: 'ada', device: 'laptop' } });
  pair.model.script('name a bird', [{ text: 'Heron.' }]);
  expect(await (await ask(pair, 'ada', 'name a bird')).until('end')).toMatchObject({ status: 'done', reply: 'Heron.' });
  expect(await query(url, 'select status from turns')).toEqual([{ status: 'done' }]);

  await pair.hub.end();
  const args = ['hub', '--port', '0', '--json', '--database-url', url];
  const again = JSON.parse(await firstLine(pair.hubCli(args, { env: { GANGWAY_DATABASE_URL: undefined } })));
  const { results } = await apiClient(again.url, pair.token).call('GET /search', { query: { q: 'heron' } });
  expect(results).toMatchObject([{ author: '@ada' }]);
});
