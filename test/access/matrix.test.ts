import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { API } from '../../src/protocol/api.ts';
import { API_ROOT, WORKSPACE_HEADER } from '../../src/protocol/client.ts';
import type { Route } from '../../src/protocol/route.ts';
import { HUB_TOOLS } from '../../src/protocol/tools.ts';
import { contentsOf } from '../kit/database.ts';
import { type Case, casesFor, ROOM, type Who, WORKSPACE } from './cases.ts';
import { ROOM_MARK, type Scene, setScene, WORKSPACE_MARK } from './scene.ts';

const REFUSED = [401, 403, 404];

let scene: Scene;
let cases: [string, Case][];
let callers: Who[];
beforeAll(async () => {
  scene = await setScene();
  cases = Object.entries(casesFor(scene));
  callers = Object.keys(scene.tokens) as Who[];
});
afterAll(() => scene.hub.close());

async function send(route: string, { id = '', query = {}, body }: Case, who: Who) {
  const [method, path] = route.split(' ');
  const url = `${scene.hub.url}${API_ROOT}${path.replace(':id', id)}?${new URLSearchParams(query as Record<string, string>)}`;
  const headers = { authorization: `Bearer ${scene.tokens[who]}`, [WORKSPACE_HEADER]: scene.ids.workspace };
  const response = await fetch(url, { method, headers, body: typeof body === 'string' ? body : JSON.stringify(body) });
  const endless = response.headers.get('content-type')?.includes('event-stream');
  const text = endless ? await response.body?.cancel().then(() => '') : await response.text();
  return { status: response.status, text: text ?? '' };
}

/** What in an answer is not for this caller's eyes. */
function leaked(text: string, who: Who): string[] {
  const inRoom = [...ROOM, 'inside'].includes(who);
  const inWorkspace = inRoom || [...WORKSPACE, 'turn'].includes(who);
  return [...(inRoom ? [] : [ROOM_MARK]), ...(inWorkspace ? [] : [WORKSPACE_MARK])].filter((mark) =>
    text.includes(mark),
  );
}

async function contents(): Promise<string> {
  return JSON.stringify(Object.entries(await contentsOf(scene.hub)).filter(([name]) => !name.startsWith('search')));
}

test('every route and every tool has a case', () => {
  const guarded = Object.entries<Route>(API).flatMap(([key, route]) => (route.callers === 'anyone' ? [] : key));
  expect(cases.map(([route]) => route).sort()).toEqual(guarded.sort());
  const served = Object.keys(HUB_TOOLS).filter((name) => name !== 'ask');
  expect(guarded).toEqual(expect.arrayContaining(served.map((name) => `POST /tools/${name}`)));
});

test('whoever may not make a call is refused, learns nothing and changes nothing', async () => {
  const before = await contents();
  const faults: string[] = [];
  for (const [route, sample] of cases) {
    for (const who of callers.filter((one) => !sample.may.includes(one))) {
      const { status, text } = await send(route, sample, who);
      const echoed = JSON.stringify([sample.query, sample.body]);
      const marks = leaked(text, who).filter((mark) => !echoed.includes(mark));
      if (!REFUSED.includes(status) || marks.length > 0)
        faults.push(`${route} by ${who}: ${status} ${text.slice(0, 150)}`);
    }
  }
  expect(faults).toEqual([]);
  expect((await contents()) === before).toBe(true);
});

test('the live feed tells of a private room only to its members, and ends for one who is removed', async () => {
  const { hub, tokens, ids, people } = scene;
  async function listen(who: Who) {
    const socket = new WebSocket(`${hub.url}${API_ROOT}/live`, { headers: { authorization: `Bearer ${tokens[who]}` } });
    const frames: string[] = [];
    await once(
      socket.on('message', (data) => frames.push(String(data))),
      'message',
    );
    socket.send(JSON.stringify({ type: 'follow', turn: ids.turn }));
    return { socket, heard: () => frames.join('\n') };
  }
  const [member, admin] = await Promise.all([listen('member'), listen('admin')]);
  const posts = [];
  for (const id of [ids.room, ids.general])
    posts.push(await people.author.call('POST /rooms/:id/messages', { id, body: { text: 'x' } }));
  for (const { heard } of [member, admin]) await expect.poll(heard).toContain(posts[1].message);
  for (const part of [posts[0].message, ROOM_MARK]) await expect.poll(member.heard).toContain(part);
  expect(admin.heard()).toContain('not_found');
  for (const part of [ids.room, ROOM_MARK]) expect(admin.heard()).not.toContain(part);

  const closed = once(member.socket, 'close');
  await people.author.call('DELETE /rooms/:id/members', { id: ids.room, query: { member: people.member.id } });
  await closed;
  await people.author.call('POST /rooms/:id/members', { id: ids.room, body: { member: people.member.id } });
  admin.socket.terminate();
});

test('whoever may make a call is let through, and sees only what is theirs', async () => {
  const faults: string[] = [];
  const seen = new Set<string>();
  const rank = ([route, { last }]: [string, Case]) => last ?? (route.startsWith('GET') ? -1 : 0);
  for (const [route, sample] of cases.toSorted((a, b) => rank(a) - rank(b))) {
    const ending = route === 'DELETE /session' ? (['member'] as Who[]) : sample.may.slice(0, 1);
    for (const who of sample.last ? ending : sample.may) {
      const { status, text } = await send(route, sample, who);
      if (text.includes(ROOM_MARK)) seen.add(route);
      if (REFUSED.includes(status) || status >= 500 || leaked(text, who).length > 0)
        faults.push(`${route} by ${who}: ${status} ${text.slice(0, 150)}`);
    }
  }
  expect(faults).toEqual([]);
  // Or the lists could be leaving the room out for everyone.
  const lists = [
    'rooms',
    'conversations',
    'search',
    'jobs',
    'tasks',
    'overview',
    'decisions',
    'schedules',
    'webhooks',
    'inbox',
    'audit',
  ];
  expect([...seen]).toEqual(expect.arrayContaining([...lists.map((name) => `GET /${name}`), 'POST /tools/search']));
});
