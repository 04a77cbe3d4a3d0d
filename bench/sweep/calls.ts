import { createHmac } from 'node:crypto';
import { newToken } from '../../src/home/tokens.ts';
import type { Case } from '../../test/access/cases.ts';
import { codeIn, PASSWORD } from '../../test/kit/people.ts';
import { finishedTask, joining, preparations } from './preparations.ts';
import type { Stage } from './stage.ts';

export type Call = Partial<Case> & { headers?: Record<string, string> };

/**
 * The calls that the access tests lack, or make on something that is missing or in the wrong state. Each makes what it
 * needs first, which is not timed.
 */
export function callsFor(stage: Stage): Record<string, () => Promise<Call> | Call> {
  const { hub, ids, people, device } = stage;
  const { join, stoppedTurn } = preparations(stage);
  const { call, username } = people.author;
  const [text, password, instance] = ['x', PASSWORD, 'a-process'];
  const own = (id: string, body?: unknown): Call => ({ may: ['author'], id, body });
  const open = (body: unknown): Call => ({ may: ['stranger'], body });
  const invitation = async () => codeIn(await hub.call('POST /invitations', { body: {} }));
  const reset = async () => codeIn(await hub.call('POST /members/:id/reset', { id: ids.leaver }));
  const question = async () => (await call('POST /peers/:id/questions', { id: ids.peer, body: { question: text } })).id;
  const job = async () =>
    (await call('POST /peers/:id/jobs', { id: ids.peer, body: { agent: 'ada', task: text } })).job;
  const direct = async () =>
    (await call('POST /direct-messages', { body: { members: [ids.agent], confirm: true } })).room?.id ?? '';
  const revision = async () => ({ base: (await call('GET /decisions/:id', { id: ids.decision })).revision });
  const version = async () => ({ base: (await call('GET /files/:id', { id: ids.file })).version });
  const task = async () => ({ id: await finishedTask(stage) });

  return {
    'POST /session': async () => open({ code: codeIn({ url: await hub.loginUrl() }) }),
    'POST /session/password': () => open({ username, password }),
    'POST /logins': () => open({ username, password, name: text }),
    'PUT /password': () => ({ may: ['outsider'], body: { current: password, password: `${password}!` }, last: 9 }),
    'POST /invitations/preview': async () => open({ code: await invitation() }),
    'POST /accounts': async () => open({ code: await invitation(), username: 'new', name: 'New', password }),
    'POST /invitations/accept': async () => ({ may: ['outsider'], body: { code: await invitation() } }),
    'POST /resets/preview': async () => open({ code: await reset() }),
    'POST /resets': async () => open({ code: await reset(), password }),
    'DELETE /session': () => ({ may: ['member'] }),
    'POST /search/summaries': async () => ({ body: { q: 'findable', by: 'ada', into: await direct() } }),
    'POST /joins': () => open(joining()),
    async 'POST /joins/wait'() {
      const token = newToken('device');
      await call('POST /joins/:id/approve', { id: await join(token), body: { label: 'awaited' } });
      return open({ token });
    },
    'GET /joins/:id': async () => own(await join()),
    'POST /joins/:id/approve': async () => own(await join(), {}),
    'DELETE /joins/:id': async () => own(await join()),
    'POST /devices/:id/pairing': () => own(ids.spare),
    'PATCH /retention': () => ({ headers: { authorization: `Bearer ${hub.token}` }, may: ['admin'] }),
    async 'POST /hooks/:id'() {
      const { secret } = await call('POST /webhooks/:id/rotate', { id: ids.webhook });
      const signature = `sha256=${createHmac('sha256', secret).update(text).digest('hex')}`;
      return { ...open(text), id: ids.webhook, headers: { 'x-hub-signature-256': signature } };
    },
    'POST /turns/:id/retry': async () => ({ id: await stoppedTurn() }),
    ...Object.fromEntries(
      ['hold', 'land', 'discard', 'retry', 'review'].map((verb) => [`POST /tasks/:id/${verb}`, task]),
    ),
    'POST /tasks/:id/cancel': async () => ({
      id: (await call('POST /tasks', { body: { agent: 'ada', text, room: ids.room } })).task,
    }),
    'PATCH /decisions/:id': async () => ({ body: { ...(await revision()), text: 'y' } }),
    'POST /decisions/:id/retire': async () => ({ body: await revision() }),
    'POST /decisions/:id/restore': async () => ({ body: await revision() }),
    'POST /tools/record_decision': () => ({ body: { title: text, text } }),
    'POST /files/:id/restore': async () => ({ body: { ...(await version()), version: 1 } }),
    'DELETE /files/:id': async () => ({ query: await version() }),
    'POST /files/:id/purge': async () => ({ body: await version() }),
    'POST /tools/wait_job': () => ({ body: { job: ids.job, hold: false } }),
    'POST /tools/delegate': () => ({ body: { agent: 'ada', task: text, wait: false } }),

    'POST /transfers': () => ({ body: { from: ids.spare, to: ids.device, path: '/b' } }),
    'GET /transfers/:id': () => own(ids.transfer),
    'POST /transfers/:id/cancel': () => own(ids.transfer),
    'POST /peers/:id/hold': () => own(ids.peer, { instance, unread: 99 }),
    'POST /peers/:id/progress': () => own(ids.peer, { percent: 1 }),
    'POST /peers/:id/mail': () => own(ids.peer, { to: '@ada', text }),
    'POST /peers/:id/receive': () => own(ids.peer, {}),
    'POST /peers/:id/read': () => own(ids.peer, { mail: ['mal_00000000'] }),
    'POST /peers/:id/questions': () => own(ids.peer, { question: text }),
    'POST /peer-questions/:id/wait': async () => own(await question(), {}),
    'POST /peer-questions/:id/answer': async () => own(await question(), { text }),
    'DELETE /peer-questions/:id': async () => own(await question()),
    'POST /peers/:id/jobs': () => own(ids.peer, { agent: 'ada', task: text }),
    'GET /peers/:id/jobs': () => own(ids.peer),
    'POST /peer-jobs/:id/messages': async () => own(await job(), { text }),
    'POST /peer-jobs/:id/wait': async () => own(await job(), {}),
    'POST /peer-jobs/:id/cancel': async () => own(await job()),
    'POST /peers/:id/leave': () => own(ids.peer, { instance }),
    'POST /tools/list_sessions': inPrivate,
    'POST /tools/message_session': async () => ({ ...(await inPrivate()), body: { to: 'codex:1', text } }),
  };

  async function inPrivate(): Promise<Call> {
    const { conversation } = await call('POST /rooms/:id/messages', {
      id: await direct(),
      body: { text: '@ada hello' },
    });
    const { token } = await device.next('run', (run) => run.conversation === conversation);
    return { may: ['turn'], headers: { authorization: `Bearer ${token}` } };
  }
}
