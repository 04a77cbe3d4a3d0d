import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { API } from '../src/protocol/api.ts';
import type { Route } from '../src/protocol/route.ts';
import { startTestHub, type TestHub } from './kit/hub.ts';
import { apiClient } from './kit/stack-api.ts';

let hub: TestHub;
beforeAll(async () => {
  hub = await startTestHub();
  await hub.call('POST /agents', { body: { name: 'ada' } });
});
afterAll(() => hub.close());

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

async function send(route: string, headers = bearer(hub.token), body?: string | Buffer) {
  const [method, path] = route.split(' ');
  const outgoing = request(`${hub.url}/api/v1${path}`, { method, headers, agent: false }).end(body);
  const [response] = await once(outgoing, 'response');
  outgoing.on('error', () => {});
  const raw = await text(response);
  const json = response.headers['content-type']?.includes('json') ? JSON.parse(raw) : undefined;
  return { status: response.statusCode, headers: response.headers, raw, json };
}

async function upgradeStatus(path: string, headers: Record<string, string>) {
  const socket = new WebSocket(`${hub.url}/api/v1${path}`, { headers });
  const status = await new Promise((resolve) => {
    socket.on('open', () => resolve(101)).on('unexpected-response', (_, response) => resolve(response.statusCode));
  });
  socket.on('error', () => {}).terminate();
  return status;
}

async function signIn() {
  const code = new URL(await hub.loginUrl()).hash.slice(1);
  const { headers } = await send('POST /session', {}, JSON.stringify({ code }));
  return { code, setCookie: headers['set-cookie'][0], cookie: headers['set-cookie'][0].split(';')[0] };
}

test('no route is open to a stranger, a device token or a sign-in code, and none that manages to a turn', async () => {
  const device = await hub.connect();
  await hub.call('POST /ask', { body: { agent: 'ada', text: 'hello' } });
  const run = await device.next('run');
  const code = new URL(await hub.loginUrl()).hash.slice(1);
  for (const [key, { callers }] of Object.entries<Route>(API)) {
    if (callers === 'anyone') continue;
    const route = key.replace(':id', run.turn);
    for (const headers of [{}, bearer(hub.pairing.token), bearer(code), bearer('nonsense')]) {
      expect((await send(route, headers)).status, key).toBe(401);
    }
    if (!callers) expect((await send(route, bearer(run.token))).status, key).toBe(403);
  }
  expect((await send('GET /openapi.json', {})).status).toBe(401);
  expect(await upgradeStatus('/live', {})).toBe(401);
  expect(await upgradeStatus('/live', bearer(run.token))).toBe(403);
  expect(await upgradeStatus('/link', bearer(hub.token))).toBe(401);
  expect(await upgradeStatus('/link', { ...bearer(hub.pairing.token), 'gangway-protocol': '99' })).toBe(426);
});

test('a sign-in link works once, and becomes an HttpOnly cookie that signing out ends', async () => {
  const { code, setCookie, cookie } = await signIn();
  expect(setCookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect((await send('GET /me', { cookie })).json.workspaces).toMatchObject([{ name: 'Personal', role: 'owner' }]);
  expect((await send('POST /session', {}, JSON.stringify({ code }))).json.error.code).toBe('link_expired');
  await send('DELETE /session', { cookie });
  expect((await send('GET /me', { cookie })).status).toBe(401);
});

test("another site's page gets nothing, even with the cookie", async () => {
  const { cookie } = await signIn();
  const port = new URL(hub.url).port;
  expect((await send('GET /me', { cookie, host: `other.example:${port}` })).json.error.code).toBe('wrong_host');
  for (const origin of ['http://other.example', 'http://127.0.0.1:1', 'null']) {
    expect((await send('POST /tokens', { cookie, origin })).json.error.code).toBe('wrong_origin');
    expect(await upgradeStatus('/live', { cookie, origin })).toBe(403);
  }
  expect(await upgradeStatus('/live', { cookie, origin: hub.url })).toBe(101);
});

test('a revoked token stops working at once, on an open feed too', async () => {
  const { id, token } = await hub.call('POST /tokens', { body: {} });
  await expect(apiClient(hub.url, token).call('POST /login-links', {})).rejects.toMatchObject({ code: 'forbidden' });
  await expect(apiClient(hub.url, token).call('POST /tokens', { body: {} })).rejects.toMatchObject({
    code: 'forbidden',
  });
  const feed = new WebSocket(`${hub.url}/api/v1/live`, { headers: bearer(token) });
  await once(feed, 'message');
  await Promise.all([once(feed, 'close'), hub.call('DELETE /tokens/:id', { id })]);
  expect((await send('GET /me', bearer(token))).status).toBe(401);
});

test.each([
  ['POST /ask', '{"agent": "ada", ', 400, /not JSON/],
  ['POST /ask', '[]', 400, /the body: expected object/],
  ['POST /ask', '{"agent": "ada"}', 400, /^text: is missing\.$/],
  ['POST /ask', '{"agent": "ada", "text": " "}', 400, /text: is empty/],
  ['POST /ask', '{"agent": "ada", "text": "x", "converstion": "y"}', 400, /unknown field "converstion"/],
  ['POST /ask', '{"agent": "nobody", "text": "x"}', 404, /no agent "nobody".*ada.*gangway agent add/],
  ['POST /ask', '{"agent": "ada", "text": "x", "conversation": "cnv_00000000"}', 404, /no conversation/],
  ['POST /ask', `{"agent": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 400, /agent: expected string/],
  ['POST /agents', '{"name": "two words"}', 400, /name: must be/],
  ['POST /agents', '{"name": "ADA"}', 409, /already an agent "ada"/],
  ['POST /agents', '{"name": "x", "mode": "coding"}', 400, /needs a folder/],
  ['POST /agents', '{"name": "x", "model": "--flag"}', 400, /model: is not a model name/],
  ['GET /turns/%zz', undefined, 400, /not a valid url/],
  ['GET /nothing', undefined, 404, /openapi\.json/],
])('bad input to %s gets one line that names the cause (%#)', async (route, body, status, message) => {
  const answer = await send(route, undefined, body);
  expect(answer).toMatchObject({ status, json: { error: { message: expect.stringMatching(message) } } });
});

test('a body over the limit is refused before it is read', async () => {
  const answer = await send('POST /ask', { ...bearer(hub.token), 'content-length': String(2 ** 30) }, '{');
  expect(answer).toMatchObject({ status: 413, json: { error: { message: expect.stringMatching(/1 MiB/) } } });
});

test('a body with a byte-order mark, a NUL and no content type is taken whole', async () => {
  const { json } = await send('POST /ask', undefined, '\ufeff{"agent": " @Ada ", "text": "a\\u0000b"}\r\n');
  const { messages } = await hub.call('GET /conversations/:id/messages', { id: json.conversation });
  expect(messages[0].text).toBe('a\ufffdb');
});

test('an uploaded page is never served as one', async () => {
  const page = '<script>alert(1)</script>';
  const { json } = await send(`POST /attachments?name=${encodeURIComponent('a"\r\n/b.html')}`, undefined, page);
  const { headers, raw } = await send(`GET /attachments/${json.id}`);
  expect(raw).toBe(page);
  expect(headers).toMatchObject({
    'content-type': 'text/plain',
    'x-content-type-options': 'nosniff',
    'content-disposition': "attachment; filename*=UTF-8''a%22___b.html",
  });
});

test('pages of messages and conversations leave nothing out and repeat nothing', async () => {
  const { id } = await hub.call('POST /rooms', { body: { name: '#Paging' } });
  const made = [];
  for (let n = 0; n < 7; n++)
    made.push((await hub.call('POST /rooms/:id/messages', { id, body: { text: '1' } })).conversation);
  const listed = [];
  for (let before: string | null | undefined; before !== null; ) {
    const page = await hub.call('GET /rooms/:id/conversations', { id, query: { limit: 3, before } });
    listed.push(...page.conversations.map((conversation) => conversation.id));
    before = page.next;
  }
  expect(listed.toSorted()).toEqual(made.toSorted());

  for (const text of '2345') await hub.call('POST /conversations/:id/messages', { id: made[0], body: { text } });
  const page = async (query: object) => {
    const { messages, more } = await hub.call('GET /conversations/:id/messages', {
      id: made[0],
      query: { limit: 2, ...query },
    });
    return [messages.map((message) => message.text).join(''), more];
  };
  expect(await page({})).toEqual(['45', true]);
  expect(await page({ before: 3 })).toEqual(['12', false]);
  expect(await page({ after: 1 })).toEqual(['23', true]);
});

test('OpenAPI describes every route', async () => {
  const { json } = await send('GET /openapi.json');
  expect(Object.values(json.paths).flatMap(Object.keys)).toHaveLength(Object.keys(API).length);
  const { schema } = json.paths['/api/v1/ask'].post.requestBody.content['application/json'];
  expect(schema.required).toEqual(['agent', 'text']);
});
