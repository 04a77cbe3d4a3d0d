import { once } from 'node:events';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import type { Attachment } from '../src/protocol/views.ts';
import { contentsOf } from './kit/database.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';
import type { ApiClient } from './kit/stack-api.ts';

let hub: TestHub;
let device: Awaited<ReturnType<TestHub['connect']>>;
let ann: Awaited<ReturnType<typeof addPerson>>;
let bo: typeof ann;
let general: string;
beforeEach(async () => {
  hub = await startTestHub();
  device = await hub.connect();
  await hub.call('POST /agents', { body: { name: 'dev' } });
  ann = await addPerson(hub, 'ann');
  bo = await addPerson(hub, 'bo');
  general = (await hub.call('GET /rooms', {})).rooms[0].id;
});
afterEach(() => hub.close());

const start = (as: ApiClient, id: string, text: string) => as.call('POST /rooms/:id/messages', { id, body: { text } });
const post = (as: ApiClient, id: string, text: string) =>
  as.call('POST /conversations/:id/messages', { id, body: { text } });
const refused = (call: Promise<unknown>, code: string) => expect(call).rejects.toMatchObject({ code });
const names = async (as: ApiClient, archived?: 'true') =>
  (await as.call('GET /rooms', { query: { archived } })).rooms.map(({ name }) => name);

async function endOf(turn: string, as: ApiClient) {
  for await (const { event } of as.events(turn)) if (event.type === 'end') return event;
}

async function reply(turn: string, text: string, as: ApiClient = hub) {
  device.emit(
    await device.next('run', (run) => run.turn === turn),
    1,
    { type: 'text', text },
    { type: 'end', status: 'done' },
  );
  await endOf(turn, as);
}

async function confirmStop(turn: string) {
  await device.next('stop', (stop) => stop.turn === turn);
  device.emit({ turn, epoch: 1 }, 100, { type: 'end', status: 'stopped' });
}

test('a private room is hidden from others, names whose computer keeps its records, and stops who is removed', async () => {
  const { id } = await ann.call('POST /rooms', { body: { name: 'plans', kind: 'private' } });
  await refused(hub.call('GET /rooms/:id', { id }), 'not_found');
  await refused(ann.call('POST /rooms', { body: { name: 'plans' } }), 'name_taken');
  await bo.call('POST /rooms', { body: { name: 'plans', kind: 'private' } });
  expect(JSON.stringify(await hub.call('GET /audit', {}))).not.toContain('plans');
  await hub.call('POST /rooms', { body: { name: 'plans' } });
  expect(await names(hub)).toEqual(['general', 'plans']);
  await refused(ann.call('POST /ask', { body: { agent: 'dev', text: 'hi', room: 'plans' } }), 'conflict');

  const add = (member: string, confirm?: boolean) =>
    ann.call('POST /rooms/:id/members', { id, body: { member, confirm } });
  expect(await add('dev')).toMatchObject({ added: false, notice: expect.stringContaining('computer "laptop"') });
  await refused(start(ann, id, '@dev hello'), 'not_in_room');
  await add('dev', true);
  await add('bo');
  const [ofBo] = (await start(bo, id, '@dev one')).turns;
  const { turn: ofAnn } = await ann.call('POST /ask', { body: { agent: 'dev', text: 'two', room: id } });
  await ann.call('DELETE /rooms/:id/members', { id, query: { member: 'bo' } });
  await confirmStop(ofBo);
  await refused(bo.call('GET /turns/:id', { id: ofBo }), 'not_found');
  expect(await ann.call('GET /turns/:id', { id: ofAnn })).toMatchObject({ status: 'running' });
  await ann.call('DELETE /rooms/:id/members', { id, query: { member: '@dev' } });
  await confirmStop(ofAnn);
  await refused(ann.call('DELETE /rooms/:id/members', { id, query: { member: 'ann' } }), 'conflict');
});

test('each set of people has one direct message, and an agent alone in one needs no mention', async () => {
  const open = (as: ApiClient, members: string[], confirm?: boolean) =>
    as.call('POST /direct-messages', { body: { members, confirm } });
  const { room } = await open(ann, ['bo']);
  expect((await open(bo, ['ann', 'bo'])).room).toMatchObject({ id: room?.id, name: 'ann' });
  expect(await names(hub)).toEqual(['general']);
  expect(await open(ann, ['dev'])).toEqual({ room: null, notice: expect.stringContaining('laptop') });
  const alone = (await open(ann, ['dev'], true)).room?.id ?? '';
  const group = (await open(ann, ['dev', 'bo'], true)).room?.id ?? '';
  expect((await start(ann, alone, 'hello')).turns).toHaveLength(1);
  expect((await start(ann, group, 'hello')).turns).toEqual([]);
  await refused(ann.call('POST /rooms/:id/members', { id: alone, body: { member: 'bo' } }), 'conflict');
});

test('what is archived is read-only, listed apart, and never picked for a request', async () => {
  const { conversation: id, turns, message } = await start(ann, general, '@dev work');
  const archive = (archived: boolean) => ann.call('PATCH /conversations/:id', { id, body: { archived } });
  const listed = async (archived?: 'true') =>
    (await ann.call('GET /rooms/:id/conversations', { id: general, query: { archived } })).conversations.length;
  await refused(archive(true), 'not_ended');
  await reply(turns[0], 'done');
  await archive(true);
  expect([await listed(), await listed('true')]).toEqual([0, 1]);
  await refused(post(ann, id, 'more'), 'archived');
  await refused(ann.call('POST /turns/:id/retry', { id: turns[0] }), 'archived');
  await refused(ann.call('PATCH /messages/:id', { id: message, body: { text: 'other' } }), 'archived');
  await archive(false);
  await post(ann, id, 'more');

  await refused(ann.call('PATCH /rooms/:id', { id: general, body: { archived: true } }), 'forbidden');
  await hub.call('PATCH /rooms/:id', { id: general, body: { name: 'old', archived: true } });
  await ann.call('POST /rooms', { body: { name: 'mine', kind: 'private' } });
  expect([await names(ann), await names(ann, 'true')]).toEqual([['mine'], ['old']]);
  await refused(post(ann, id, 'more'), 'archived');
  const ask = () => ann.call('POST /ask', { body: { agent: 'dev', text: 'where?' } });
  await refused(ask(), 'not_found');
  const next = await ann.call('POST /rooms', { body: { name: 'next' } });
  const { conversation } = await ask();
  expect((await ann.call('GET /conversations', {})).conversations).toMatchObject([{ id: conversation, room: next.id }]);
});

test("unread marks count others' messages and ended replies, and clear in all of a person's browsers", async () => {
  const { conversation: id, turns } = await start(ann, general, '@dev look, and @bo too');
  const marks = async (as: ApiClient) => {
    const { unread, mentions, firstUnread } = await as.call('GET /conversations/:id', { id });
    expect(await as.call('GET /rooms/:id', { id: general })).toMatchObject({ unread, mentions });
    return [unread, mentions, firstUnread];
  };
  expect([await marks(ann), await marks(bo)]).toEqual([
    [0, 0, null],
    [1, 1, 1],
  ]);
  await ann.call('POST /conversations/:id/read', { id, body: { position: 2 } });
  await reply(turns[0], 'seen');
  const { message } = await post(ann, id, 'not in code: `@bo`');
  expect([await marks(ann), await marks(bo)]).toEqual([
    [1, 0, 2],
    [3, 1, 1],
  ]);
  await ann.call('PATCH /messages/:id', { id: message, body: { text: '@bo, after all' } });

  const socket = new WebSocket(`${hub.url}/api/v1/live`, { headers: { authorization: `Bearer ${bo.token}` } });
  onTestFinished(() => socket.terminate());
  await once(socket, 'message');
  const told = once(socket, 'message');
  await bo.call('POST /conversations/:id/read', { id, body: { position: 2 } });
  expect(JSON.parse(String(await told.then(([data]) => data)))).toMatchObject({ change: { conversation: id } });
  expect(await marks(bo)).toEqual([1, 1, 3]);
  await bo.call('POST /rooms/:id/read', { id: general });
  expect([await marks(ann), await marks(bo)]).toEqual([
    [1, 0, 2],
    [0, 0, null],
  ]);
});

test('an edit wakes nobody, and a deletion stops the turn and leaves the words in no table', async () => {
  const uploaded = await fetch(`${hub.url}/api/v1/attachments?name=zebra.txt`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ann.token}`, 'content-type': 'application/octet-stream' },
    body: 'stripes',
  });
  const attachments = [((await uploaded.json()) as Attachment).id];
  const asked = await ann.call('POST /rooms/:id/messages', { id: general, body: { text: '@dev zebra', attachments } });
  const { message: id, conversation } = asked;
  await reply(asked.turns[0], 'a zebra indeed');
  await refused(hub.call('PATCH /messages/:id', { id, body: { text: 'mine now' } }), 'forbidden');
  const edited = await ann.call('PATCH /messages/:id', { id, body: { text: '@dev zebra two' } });
  expect(edited.editedAt).not.toBeNull();
  expect(await ann.call('GET /conversations/:id', { id: conversation })).toMatchObject({
    title: 'zebra two',
    active: false,
  });

  const running = await post(ann, conversation, '@dev zebra three');
  const queued = await post(ann, conversation, '@dev zebra four');
  device.emit({ turn: running.turns[0], epoch: 1 }, 1, { type: 'text', text: 'half a zebra' });
  await refused(bo.call('DELETE /messages/:id', { id: queued.message }), 'forbidden');
  await hub.call('DELETE /messages/:id', { id: queued.message });
  expect(await endOf(queued.turns[0], ann)).toMatchObject({ status: 'stopped' });
  await refused(ann.call('POST /turns/:id/retry', { id: queued.turns[0] }), 'conflict');

  const read = async () => (await ann.call('GET /conversations/:id/messages', { id: conversation })).messages;
  const stopped = confirmStop(running.turns[0]);
  for (const message of (await read()).reverse()) await ann.call('DELETE /messages/:id', { id: message.id });
  await stopped;
  expect((await read()).map(({ deleted }) => deleted)).toEqual(Array(6).fill(true));
  expect(await endOf(asked.turns[0], ann)).toMatchObject({ status: 'done', reply: '' });
  // A search first brings the index up to date.
  expect((await ann.call('GET /search', { query: { q: 'zebra' } })).results).toEqual([]);
  for (const [name, rows] of Object.entries(await contentsOf(hub))) expect(rows, name).not.toContain('zebra');
});
