import { HEAD } from '../kit/simulated-device.ts';
import { forkCases } from './fork-cases.ts';
import { networkCases } from './network-cases.ts';
import { peerCases } from './peer-cases.ts';
import type { Scene } from './scene.ts';
import { WORKSPACE_MARK } from './scene.ts';
import { transferCases } from './transfer-cases.ts';

/**
 * `outsider` is an admin of another workspace. `bystander` and `admin` are in the workspace but not in the private
 * room, and `member` is in both. `turn` is a turn's token in a public room, and `inside` one in the private room.
 */
export type Who = keyof Scene['tokens'];

export interface Case {
  /** All others must be refused. Empty where the scene lacks the thing, so that nobody finds it. */
  may: Who[];
  id?: string;
  query?: Record<string, unknown>;
  body?: unknown;
  /** It ends something that other cases need, so it is tried last, in this order, and by the first who may. */
  last?: number;
}

const AUTHOR: Who[] = ['author'];
const ADMIN: Who[] = ['admin'];
export const ROOM: Who[] = ['author', 'member'];
export const WORKSPACE: Who[] = [...ROOM, 'bystander', 'admin'];
const PEOPLE: Who[] = [...WORKSPACE, 'outsider'];
const TURNS: Who[] = ['turn', 'inside'];
const INSIDE: Who[] = ['inside'];

/** For each route that needs a caller: a call on the author's things. The current workspace is always theirs. */
export function casesFor(scene: Scene): Record<string, Case> {
  const { ids } = scene;
  const { room, conversation, job, task } = ids;
  const all = (may: Who[], id: string | undefined, ...routes: string[]) =>
    Object.fromEntries(routes.map((route) => [route, { may, id }]));
  const path = `${WORKSPACE_MARK}.md`;
  const trigger = { name: 'more', agent: 'ada', text: 'x', room };
  const cron = { cron: '0 0 1 1 *', timeZone: 'UTC' };
  return {
    ...forkCases(scene),
    ...peerCases(scene),
    ...transferCases(scene),
    ...networkCases(scene),
    'GET /devices/:id/sessions': { may: AUTHOR, id: ids.device },
    'GET /devices/:id/session': { may: AUTHOR, id: ids.device, query: { session: 'codex:1' } },
    // What is the caller's own, or is known only by a code that is its own proof.
    ...all(
      PEOPLE,
      undefined,
      'GET /me',
      'GET /tokens',
      'POST /tokens',
      'POST /login-links',
      'GET /sessions',
      'GET /profile',
    ),
    ...all(PEOPLE, undefined, 'GET /inbox', 'GET /notifications', 'DELETE /notifications/push'),
    'GET /retention': { may: PEOPLE },
    'PATCH /retention': { may: [], body: {} },
    'POST /notifications/test': { may: [] },
    'PATCH /profile': { may: PEOPLE, body: {} },
    'PUT /password': { may: PEOPLE, body: { password: '' } },
    'PATCH /notifications': { may: PEOPLE, body: { remindMinutes: null } },
    'PUT /notifications/push': { may: PEOPLE, body: {} },
    'POST /devices': { may: PEOPLE, body: { label: 'more' } },
    'POST /workspaces': { may: PEOPLE, body: { name: 'More' } },
    'POST /invitations/accept': { may: PEOPLE, body: { code: ids.code }, last: 1 },
    'GET /schedule-times': { may: PEOPLE, query: cron },
    'DELETE /session': { may: PEOPLE, last: 9 },
    ...all([], 'AAAA-AAAA', 'GET /joins/:id', 'POST /joins/:id/approve', 'DELETE /joins/:id'),
    'DELETE /tokens/:id': { may: AUTHOR, id: ids.token },
    'DELETE /sessions/:id': { may: AUTHOR, id: ids.session, last: 8 },

    ...all(
      WORKSPACE,
      undefined,
      'GET /devices',
      'GET /agents',
      'GET /fuel',
      'GET /usage',
      'GET /budgets',
      'GET /audit',
      'GET /jobs',
    ),
    ...all(
      WORKSPACE,
      undefined,
      'GET /job-limits',
      'GET /overview',
      'GET /overview/devices',
      'GET /webhooks',
      'GET /schedules',
    ),
    ...all(
      WORKSPACE,
      undefined,
      'GET /decisions',
      'GET /files',
      'GET /rooms',
      'GET /directory',
      'GET /conversations',
      'GET /members',
    ),
    'GET /search': { may: WORKSPACE, query: { q: 'findable' } },
    'POST /attachments': { may: WORKSPACE, query: { name: 'a' }, body: 'x' },
    'POST /rooms': { may: WORKSPACE, body: { name: 'more' } },
    'POST /direct-messages': { may: WORKSPACE, body: { members: [ids.leaver] } },
    'POST /workspaces/:id/leave': { may: ['bystander', ...WORKSPACE], id: ids.workspace, last: 2 },

    'PATCH /workspaces/:id': { may: ADMIN, id: ids.workspace, body: { name: 'Renamed' } },
    'PUT /fuel/:id': { may: ADMIN, id: 'openai', body: { key: 'another-key-long-enough' } },
    'DELETE /fuel/:id': { may: ADMIN, id: 'anthropic' },
    'PUT /budgets': { may: ADMIN, body: { agent: 'ada', period: 'month', usd: 1_000 } },
    'DELETE /budgets/:id': { may: ADMIN, id: ids.budget },
    'PATCH /job-limits': { may: ADMIN, body: { depth: 4 } },
    ...all(ADMIN, undefined, 'GET /invitations', 'POST /invitations'),
    'DELETE /invitations/:id': { may: ADMIN, id: ids.invitation, last: 2 },
    'PATCH /members/:id': { may: ADMIN, id: ids.leaver, body: { role: 'member' } },
    'POST /members/:id/reset': { may: ADMIN, id: ids.leaver },
    'DELETE /members/:id': { may: ADMIN, id: ids.leaver, last: 1 },

    ...all(
      AUTHOR,
      ids.device,
      'POST /devices/:id/pairing',
      'PATCH /devices/:id',
      'POST /devices/:id/probe',
      'PATCH /devices/:id/lanes',
    ),
    'GET /devices/:id/terminals': { may: AUTHOR, id: ids.device },
    'POST /devices/:id/terminals': { may: AUTHOR, id: ids.device, body: { place: { agent: ids.agent } } },
    'DELETE /devices/:id/terminals': { may: AUTHOR, id: ids.device, query: { terminal: crypto.randomUUID() } },
    'DELETE /devices/:id': { may: AUTHOR, id: ids.device, last: 7 },
    'POST /agents': { may: AUTHOR, body: { name: 'more', device: ids.device } },
    'PATCH /agents/:id': { may: AUTHOR, id: ids.agent },
    'DELETE /agents/:id': { may: AUTHOR, id: ids.agent, last: 6 },

    ...all(
      ROOM,
      room,
      'GET /rooms/:id',
      'PATCH /rooms/:id',
      'POST /rooms/:id/read',
      'GET /rooms/:id/members',
      'GET /rooms/:id/conversations',
    ),
    'POST /rooms/:id/members': { may: ROOM, id: room, body: { member: ids.agent, confirm: true } },
    'DELETE /rooms/:id/members': { may: ROOM, id: room, query: { member: ids.agent }, last: 5 },
    'POST /rooms/:id/messages': { may: ROOM, id: room, body: { text: 'x' } },
    ...all(
      ROOM,
      conversation,
      'GET /conversations/:id',
      'PATCH /conversations/:id',
      'POST /conversations/:id/read',
      'GET /conversations/:id/messages',
    ),
    'POST /conversations/:id/messages': { may: ROOM, id: conversation, body: { text: 'x' } },
    'GET /messages/:id': { may: ROOM, id: ids.message },
    'PATCH /messages/:id': { may: AUTHOR, id: ids.message, body: { text: 'x' }, last: 3 },
    'DELETE /messages/:id': { may: AUTHOR, id: ids.message, last: 4 },
    'GET /attachments/:id': { may: [...ROOM, 'inside'], id: ids.attachment },
    'POST /warm': { may: ROOM, body: { conversation } },
    'POST /ask': { may: ROOM, body: { agent: 'ada', text: 'x', conversation } },
    'POST /search/summaries': { may: ROOM, body: { q: 'findable', by: 'ada', into: room } },
    ...all(ROOM, ids.turn, 'GET /turns/:id', 'GET /turns/:id/events', 'POST /turns/:id/retry'),
    'POST /turns/:id/stop': { may: ROOM, id: ids.turn, last: 2 },
    'GET /inbox/:id': { may: ROOM, id: ids.item },
    'POST /inbox/:id/answer': { may: AUTHOR, id: ids.item, body: { decision: 'deny' } },
    ...all(ROOM, job, 'GET /jobs/:id', 'POST /jobs/:id/cancel'),

    'GET /tasks': { may: WORKSPACE },
    'POST /tasks': { may: ROOM, body: { agent: 'ada', text: 'x', room } },
    ...all(ROOM, task, 'GET /tasks/:id', 'GET /tasks/:id/changes', 'POST /tasks/:id/cancel'),
    'POST /tasks/:id/diff': { may: ROOM, id: task, body: { head: HEAD, files: [{ path: 'a' }] } },
    'POST /tasks/:id/hold': { may: ROOM, id: task, body: { reason: 'x' } },
    'POST /tasks/:id/land': { may: AUTHOR, id: task, body: { action: 'push', head: HEAD } },
    'POST /tasks/:id/discard': { may: AUTHOR, id: task },
    'POST /tasks/:id/retry': { may: ROOM, id: task },
    'POST /tasks/:id/review': { may: ROOM, id: task, body: { text: 'x' } },

    'POST /webhooks': { may: ROOM, body: trigger },
    'GET /webhooks/:id/deliveries': { may: ROOM, id: ids.webhook },
    'PATCH /webhooks/:id': { may: AUTHOR, id: ids.webhook, body: { text: 'x' } },
    'POST /webhooks/:id/rotate': { may: AUTHOR, id: ids.webhook },
    'DELETE /webhooks/:id': { may: AUTHOR, id: ids.webhook, last: 1 },
    'POST /schedules': { may: ROOM, body: { ...trigger, ...cron } },
    'GET /schedules/:id/runs': { may: ROOM, id: ids.schedule },
    'PATCH /schedules/:id': { may: AUTHOR, id: ids.schedule, body: { text: 'x' } },
    'POST /schedules/:id/run': { may: AUTHOR, id: ids.schedule },
    'DELETE /schedules/:id': { may: AUTHOR, id: ids.schedule, last: 1 },

    'POST /decisions': { may: ROOM, body: { room, title: 'x' } },
    ...all(ROOM, ids.decision, 'GET /decisions/:id', 'GET /decisions/:id/revisions'),
    'PATCH /decisions/:id': { may: ROOM, id: ids.decision, body: { base: 1, text: 'x' } },
    'POST /decisions/:id/retire': { may: ROOM, id: ids.decision, body: { base: 1 } },
    'POST /decisions/:id/restore': { may: ROOM, id: ids.decision, body: { base: 1 } },

    'PUT /files': { may: WORKSPACE, query: { path: 'more.md', base: 0 }, body: 'x' },
    'GET /files/at': { may: WORKSPACE, query: { path } },
    ...all(
      WORKSPACE,
      ids.file,
      'GET /files/:id',
      'GET /files/:id/content',
      'GET /files/:id/text',
      'GET /files/:id/versions',
      'GET /files/:id/diff',
    ),
    'POST /files/:id/move': { may: WORKSPACE, id: ids.file, body: { path: 'moved.md', base: 1 }, last: 1 },
    'POST /files/:id/restore': { may: WORKSPACE, id: ids.file, body: { version: 1, base: 1 }, last: 2 },
    'DELETE /files/:id': { may: WORKSPACE, id: ids.file, query: { base: 1 }, last: 3 },
    'POST /files/:id/purge': { may: ADMIN, id: ids.file, body: { base: 1 }, last: 4 },

    ...all(
      TURNS,
      undefined,
      'POST /tools/report_progress',
      'POST /tools/list_agents',
      'POST /tools/read_decisions',
      'POST /tools/list_files',
    ),
    'POST /tools/read_messages': { may: INSIDE, body: { conversation } },
    'POST /tools/post_message': { may: TURNS, body: { text: 'x' } },
    'POST /tools/search': { may: TURNS, body: { query: 'findable' } },
    'POST /tools/read_file': { may: TURNS, body: { path } },
    'POST /tools/write_file': { may: TURNS, body: { path: 'tool.md', text: 'x', base: 0 } },
    'POST /tools/upload_file': { may: TURNS, query: { path: 'tool.bin', base: 0 }, body: 'x' },
    'POST /tools/record_decision': {
      may: INSIDE,
      body: { title: 'x', text: 'x', replaces: { id: ids.decision, revision: 1 } },
    },
    'POST /tools/delegate': { may: TURNS, body: { agent: 'ada', task: 'x' } },
    'POST /tools/add_task': { may: TURNS, body: { agent: 'ada', text: 'x' } },
    'POST /tools/message_job': { may: INSIDE, body: { job, text: 'x' } },
    'POST /tools/wait_job': { may: INSIDE, body: { job } },
    'POST /tools/cancel_job': { may: INSIDE, body: { job } },
  };
}
