import fc from 'fast-check';
import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Bus } from '../src/hub/live/bus.ts';
import { Indexer } from '../src/hub/search/indexer.ts';
import type { CallOptions } from '../src/protocol/client.ts';
import { clausesOf, plainText, snippetOf } from '../src/protocol/search-text.ts';
import { databaseOf } from './kit/database.ts';
import { putFile } from './kit/files.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';
import { type ApiClient, apiClient } from './kit/stack-api.ts';

type Filters = Omit<NonNullable<CallOptions<'GET /search'>['query']>, 'q'>;

let hub: TestHub;
let general: string;
beforeEach(async () => {
  hub = await startTestHub();
  general = (await hub.call('GET /rooms', {})).rooms[0].id;
});
afterEach(() => hub.close());

const post = (text: string, id = general, as: ApiClient = hub) =>
  as.call('POST /rooms/:id/messages', { id, body: { text } });
const page = (q: string, filters: Filters = {}, as: ApiClient = hub) =>
  as.call('GET /search', { query: { q, ...filters } });
const texts = async (...args: Parameters<typeof page>) =>
  (await page(...args)).results.map(({ snippet }) => plainText(snippet));

async function withAgents(...names: string[]) {
  const device = await hub.connect();
  for (const name of names) await hub.call('POST /agents', { body: { name, device: 'laptop' } });
  return device;
}

test('finds text as it is typed, and marks what matched', async () => {
  const corpus = [
    'Call foo.bar() in C++ code',
    'bar foo in plain C, NEAR the a-b switch OR not',
    'Crème brûlée on the Straße',
    'a cafe\u0301 resume',
    'getUserName reads max_retry_count from src/hub/db.ts on GitHub today',
    'SELECT * FROM HTTPServer; x => y 🎉',
    '東京都のデータベースを更新する',
    '京都，东西 서울에서',
  ];
  for (const text of corpus) await post(text);
  const expected: Record<string, string[]> = {
    'foo.bar()': ['0 foo.bar'],
    'foo bar': ['1 bar|foo', '0 foo|bar'],
    '"bar foo"': ['1 bar foo'],
    '“foo bar”': ['0 foo.bar'],
    '"plain': ['1 plain'],
    'c++': ['0 C++'],
    '"C++ code"': ['0 C++ code'],
    'C#': [],
    'a-b': ['1 a-b'],
    'b-a': [],
    'NEAR OR': ['1 NEAR|OR'],
    'foo OR resume': [],
    'CREME brulee strasse': ['2 Crème|brûlée|Straße'],
    'café résumé': ['3 cafe\u0301|resume'],
    getusername: ['4 getUserName'],
    userName: ['4 UserName'],
    get_user_name: ['4 getUserName'],
    maxRetryCount: ['4 max_retry_count'],
    retry: ['4 retry'],
    'hub/db.ts': ['4 hub/db.ts'],
    '"on github today"': ['4 on GitHub today'],
    'getUserN*': ['4 getUserName'],
    'br*': ['2 brûlée'],
    'swit*': ['1 switch'],
    swit: [],
    server: ['5 Server'],
    '*': ['5 *'],
    '=> 🎉': ['5 =>|🎉'],
    京: ['7 京', '6 京'],
    京都: ['7 京都', '6 京都'],
    東京都: ['6 東京都'],
    都东: [],
    ﾃﾞｰﾀ: ['6 データ'],
    テータ: [],
    서울: ['7 서울'],
  };
  const seen: typeof expected = {};
  for (const q of Object.keys(expected)) {
    seen[q] = (await page(q)).results.map(({ snippet }) => {
      const marks = snippet.filter(({ match }) => match).map(({ text }) => text);
      return `${corpus.indexOf(plainText(snippet))} ${marks.join('|')}`;
    });
  }
  expect(seen).toEqual(expected);

  await post(`${'filler '.repeat(20_000)}needle ${'more '.repeat(500)}`);
  expect(await texts('needle')).toEqual([expect.stringMatching(/^…( filler){5,} needle( more){5,40}…$/)]);
  await post(Array.from({ length: 40 }, (_, index) => `manifold${index}`).join(' '));
  expect(await texts('manif*')).toHaveLength(1);
  await post(`A${'\u0323\u0301'.repeat(50_000)} piled`);
  expect(await texts('piled')).toHaveLength(1);
});

test('finds phrases to the end of a file of a million characters, however many different words it has', async () => {
  const unlike = Array.from({ length: 110_000 }, (_, index) => `жзи${index.toString(36).padStart(4, '0')}`).join(' ');
  for (const [path, filler] of Object.entries({ 'alike.txt': 'red fox '.repeat(124_000), 'unlike.txt': unlike }))
    await putFile(hub, path, 0, `${filler} the last red heron`);
  await expect.poll(async () => (await page('heron')).indexing).toBe(false);
  const expected = { '"last red heron"': 2, '"heron red"': 0, 'her*': 2, her: 0, 'fox heron': 1, 'жзи0zz1 heron': 1 };
  for (const [q, count] of Object.entries(expected)) expect((await page(q)).results, q).toHaveLength(count);
});

test('no query is a syntax error, and any text finds itself', async () => {
  const syntax = fc.constantFrom(
    ...`" ' * ( ) : ^ - + { } , \\ NEAR OR AND NOT terms: aB c++ 東 é \0 \ud800 ½ ﷺ`.split(' '),
    ' ',
  );
  const unit = fc.oneof(
    syntax,
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.string({ unit: 'grapheme', maxLength: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, minLength: 1, maxLength: 10 }), async (q) => {
      fc.pre(q.trim() !== '');
      const { message } = await post(q);
      const [first] = (await page(q)).results;
      // A NUL and half a surrogate pair are stored as U+FFFD.
      if (/[\0\p{Cs}]/u.test(q) || clausesOf(q).length === 0) return;
      expect(first?.id).toBe(message);
      expect(snippetOf(q, clausesOf(q), 200).some(({ match }) => match)).toBe(true);
    }),
    { seed: 6, numRuns: 200 },
  );
});

test('follows replies, jobs, files, decisions, edits and deletions, through filters, pages and a restart', async () => {
  const device = await withAgents('ada', 'bob');
  const asked = await post('@ada otter question');
  const run = await device.next('run');
  const tools = apiClient(hub.url, run.token);
  await tools.call('POST /tools/delegate', { body: { agent: 'bob', task: 'otter errand' } });
  await tools.call('POST /tools/write_file', { body: { path: 'notes/río #1.md', text: 'otter file', base: 0 } });
  const decision = await hub.call('POST /decisions', { body: { title: 'Rivers', text: 'otter ruling' } });
  expect(await texts('answer')).toEqual([]);
  device.emit(run, 1, { type: 'text', text: 'otter answer' }, { type: 'end', status: 'done' });
  await device.next('release', ({ turn }) => turn === run.turn);
  await hub.restart();

  const { results } = await page('otter');
  const [job] = (await hub.call('GET /jobs', {})).jobs;
  expect(results.map(({ kind, link }) => `${kind} ${link}`)).toEqual([
    `decision /decisions#${decision.id}`,
    'file /files/notes/r%C3%ADo%20%231.md',
    `job /rooms/${general}/${job.conversation}?at=1`,
    `message /rooms/${general}/${asked.conversation}?at=2`,
    `message /rooms/${general}/${asked.conversation}?at=1`,
  ]);
  expect(await texts('notes/rio')).toEqual(['otter file']);
  expect(await texts('otter', { kind: 'job' })).toEqual(['otter errand']);
  expect(await texts('otter', { agent: 'bob' })).toEqual(['otter errand']);
  expect(await texts('otter', { agent: 'ada', room: '#general' })).toEqual(['otter errand', 'otter answer']);
  expect(await texts('otter', { since: results[1].at, until: results[0].at })).toEqual(['otter file']);
  const first = await page('otter', { limit: 3 });
  const second = await page('otter', { limit: 2, before: first.next ?? 0 });
  expect([[...first.results, ...second.results], second.next]).toEqual([results, null]);

  await hub.call('PATCH /conversations/:id', { id: job.conversation, body: { title: 'Weasel hunt' } });
  expect(await texts('weasel')).toEqual(['otter errand']);
  await hub.call('POST /jobs/:id/cancel', { id: job.id });
  await hub.call('PATCH /messages/:id', { id: asked.message, body: { text: 'beaver question' } });
  await hub.call('DELETE /messages/:id', { id: results[3].id });
  await hub.call('DELETE /files/:id', { id: results[1].id, query: { base: 1 } });
  await hub.call('PATCH /decisions/:id', { id: decision.id, body: { base: 1, text: 'beaver ruling' } });
  await hub.call('POST /decisions/:id/retire', { id: decision.id, body: { base: 2 } });
  await hub.call('PATCH /conversations/:id', { id: asked.conversation, body: { archived: true } });
  expect(await texts('otter')).toEqual(['otter errand']);
  expect((await page('beaver')).results).toMatchObject([
    { kind: 'decision', archived: true },
    { id: asked.message, archived: true },
  ]);
});

test('people, turns and summaries get only what their audience may read', async () => {
  const device = await withAgents('ada', 'bob');
  const admin = await addPerson(hub, 'ann', 'admin');
  const { id } = await hub.call('POST /rooms', { body: { name: 'vault', kind: 'private' } });
  await hub.call('POST /rooms/:id/members', { id, body: { member: 'ada', confirm: true } });
  await post('heron in the open ``` ask @nobody');
  await post('heron in secret', id);
  await hub.call('POST /decisions', { body: { room: id, title: 'Bird', text: 'heron ruled in secret' } });
  const other = await hub.call('POST /workspaces', { body: { name: 'Other' } });
  await post('heron elsewhere', (await hub.call('GET /rooms', { query: { workspace: other.id } })).rooms[0].id);

  const open = { results: [{ room: { id: general } }], next: null };
  expect(await texts('heron')).toHaveLength(3);
  expect(await page('heron', { limit: 1 }, admin)).toMatchObject(open);
  for (const filters of [{ room: id }, { room: 'vault' }, { workspace: other.id }])
    await expect(page('heron', filters, admin)).rejects.toMatchObject({ code: 'not_found' });
  // With this many rooms, the index no longer picks them out.
  for (let index = 0; index < 50; index++) await hub.call('POST /rooms', { body: { name: `room-${index}` } });
  expect(await page('heron', { limit: 1 }, admin)).toMatchObject(open);
  await hub.call('POST /rooms/:id/members', { id, body: { member: admin.id } });
  expect(await texts('heron', {}, admin)).toHaveLength(3);

  for (const [room, count] of [
    [general, 1],
    [id, 3],
  ] as const) {
    await post('@ada look', room);
    const run = await device.next('run');
    const found = await apiClient(hub.url, run.token).call('POST /tools/search', { body: { query: 'heron' } });
    expect(found.results).toHaveLength(count);
  }

  async function summarise(by: string, q: string) {
    const { room } = await hub.call('POST /direct-messages', { body: { members: [by], confirm: true } });
    return hub.call('POST /search/summaries', { body: { q, by, into: room?.id ?? '' } });
  }
  const bob = (await hub.call('GET /agents', {})).agents.find(({ name }) => name === 'bob');
  await hub.call('PATCH /agents/:id', { id: bob?.id ?? '', body: { mode: 'coding', cwd: '/srv/shop' } });
  expect(await summarise('bob', 'heron')).toMatchObject({ hits: 1, withheld: 2 });
  const told = JSON.stringify(await device.next('run'));
  expect(told).toContain('heron in the open');
  expect(told).not.toContain('in secret');
  expect(told).toContain('"mode":"assistant"');
  expect(told.match(/```/g)).toHaveLength(2);
  expect(await summarise('ada', 'heron')).toMatchObject({ hits: 3, withheld: 0 });
  await expect(summarise('bob', 'secret')).rejects.toMatchObject({ code: 'not_in_room' });
  await expect(summarise('bob', 'unheard')).rejects.toMatchObject({ code: 'no_hits' });
  expect(await texts('heron')).toHaveLength(3);
});

test('indexes after a start and after a change, with nobody searching', async () => {
  const [{ id }] = (await hub.call('GET /me', {})).workspaces;
  const [db, bus] = [databaseOf(hub), new Bus()];
  const indexed = (count: number) =>
    vi.waitFor(
      async () => expect(await db.selectFrom('searchEntries').select('id').execute()).toHaveLength(count),
      30_000,
    );
  await post('before');
  const indexer = new Indexer({ db, bus, log: pino({ level: 'silent' }) });
  await indexed(1);
  await post('after');
  bus.emit(`workspace:${id}`, { what: 'rooms' });
  await indexed(2);
  await indexer.close();
  await db.destroy();
});
