import * as z from 'zod';
import { AgentSettings, Handle, Id } from './agent.ts';
import { DECISION_API } from './decisions.ts';
import { Answer, TurnEvent } from './events.ts';
import { FILE_API } from './files.ts';
import { FORK_API } from './fork.ts';
import { FuelKey, NewFuelKey } from './fuel.ts';
import { HISTORY_API } from './history.ts';
import { JOB_API } from './jobs.ts';
import { LaneChange, ModelId } from './lanes.ts';
import { NETWORK_API } from './network.ts';
import { NOTIFICATION_API } from './notifications.ts';
import { OPERATIONS_API } from './operations.ts';
import { OVERVIEW_API } from './overview.ts';
import { PEER_API } from './peers.ts';
import { PEOPLE_API } from './people.ts';
import { attachments, Empty, grants, limit, Ref, Text, workspace } from './request-fields.ts';
import { ROOM_API } from './rooms.ts';
import { SCHEDULE_API } from './schedules.ts';
import { SEARCH_API } from './search.ts';
import { TASK_API } from './tasks.ts';
import { TERMINAL_API } from './terminals.ts';
import { HUB_TOOLS, Said } from './tools.ts';
import { TRANSFER_API } from './transfers.ts';
import { Budget, NewBudget, UsageReport } from './usage.ts';
import { Agent, ApiToken, Attachment, AuditEntry, Device, InboxItem, Join, Me, Named, Turn } from './views.ts';
import { WEBHOOK_API } from './webhooks.ts';

export interface Route {
  summary: string;
  /** Who may call it: a person unless it says otherwise. */
  callers?: 'anyone' | 'turn' | 'person or turn';
  query?: z.ZodObject;
  body?: z.ZodType;
  /** Bytes or an event stream in place of JSON. */
  transfer?: 'upload' | 'download' | 'events';
  /** Takes an Idempotency-Key header. */
  idempotent?: true;
  answer: z.ZodType;
}

const AgentChanges = z
  .strictObject({
    ...AgentSettings.shape,
    model: ModelId.nullable().describe("The first harness's model. Without `harnesses`, it also picks that harness."),
    device: Ref.describe("A device's id or label."),
    pool: z.array(Ref).max(20).describe('Further devices of the same owner, by id or label.'),
  })
  .partial();
const Label = z
  .string()
  .trim()
  .min(1)
  .max(64)
  .regex(/^[^\p{Cc}\p{Cs}\p{Bidi_Control}]*$/u, 'has a control character');
const Slots = z.int().min(1).max(256);
const Paired = z.object({ pairing: z.string(), device: Device });
const Asked = z.object({ turn: Id, conversation: Id });

/** The HTTP API, under /api/v1. The hub's handlers, the clients' types and the OpenAPI document all come from here. */
export const API = {
  'POST /session': {
    summary: 'Trade the code of a sign-in link for a session cookie',
    callers: 'anyone',
    body: z.strictObject({ code: z.string().max(200) }),
    answer: Empty,
  },
  'DELETE /session': { summary: 'Sign out', answer: Empty },
  'POST /login-links': { summary: 'Make a one-time sign-in link', answer: z.object({ loginUrl: z.string() }) },
  'GET /me': { summary: 'The caller, their workspaces and this hub', answer: Me },
  'GET /tokens': { summary: "The caller's API tokens", answer: z.object({ tokens: z.array(ApiToken) }) },
  'POST /tokens': {
    summary: 'Make a personal API token, shown once',
    body: z.strictObject({ name: z.string().trim().min(1).max(100).default('API token') }),
    answer: ApiToken.extend({ token: z.string() }),
  },
  'DELETE /tokens/:id': { summary: 'Revoke an API token', answer: Empty },

  'GET /devices': {
    summary: "The devices of a workspace's members",
    query: z.object({ workspace }),
    answer: z.object({ devices: z.array(Device) }),
  },
  'POST /devices': {
    summary: 'Register a device; its pairing string is shown once',
    body: z.strictObject({ label: Label }),
    answer: Paired,
  },
  'POST /devices/:id/pairing': {
    summary: 'Make a new pairing string; the old token works until that is used',
    answer: Paired,
  },
  'PATCH /devices/:id': {
    summary: 'Rename, deactivate or reactivate a device, or cap its slots',
    body: z.strictObject({ label: Label, active: z.boolean(), slotLimit: Slots.nullable() }).partial(),
    answer: Device,
  },
  'DELETE /devices/:id': { summary: 'Remove a device and stop its turns; its agents stay, to be moved', answer: Empty },
  'POST /joins': {
    summary: 'Ask to join as a device, with the hash of a token of its own making',
    callers: 'anyone',
    body: z.strictObject({
      label: Label,
      platform: z.string().regex(/^\w{1,20}$/),
      slots: Slots,
      workspace: Ref.optional(),
      tokenHash: z.string().regex(/^[\w-]{43}$/),
    }),
    answer: z.object({ code: z.string(), approveUrl: z.string(), expiresAt: z.int() }),
  },
  'POST /joins/wait': {
    summary: 'Wait, up to 25 s, for someone to approve the join',
    callers: 'anyone',
    body: z.strictObject({ token: z.string().max(100) }),
    answer: z.object({
      state: z.enum(['waiting', 'approved', 'gone']),
      label: z.string().optional(),
      owner: z.string().optional(),
    }),
  },
  'GET /joins/:id': { summary: 'The join with this code', answer: Join },
  'POST /joins/:id/approve': {
    summary: 'Approve a join, and become the owner of the device',
    body: z.strictObject({ label: Label, slots: Slots }).partial(),
    answer: Device,
  },
  'DELETE /joins/:id': { summary: 'Refuse a join', answer: Empty },
  'POST /devices/:id/probe': { summary: 'Have a device look for its harnesses again', answer: Device },
  'PATCH /devices/:id/lanes': {
    summary: 'Bring lanes online or take them offline, or set their fuel',
    body: LaneChange,
    answer: Device,
  },

  'GET /agents': {
    summary: "A workspace's agents",
    query: z.object({ workspace }),
    answer: z.object({ agents: z.array(Agent) }),
  },
  'POST /agents': { summary: 'Add an agent', body: AgentChanges.extend({ name: Handle, workspace }), answer: Agent },
  'PATCH /agents/:id': { summary: 'Change an agent, from its next turn on', body: AgentChanges, answer: Agent },
  'DELETE /agents/:id': { summary: 'Remove an agent and stop its turns; its replies stay', answer: Empty },
  'POST /warm': {
    summary: 'Have a harness started ahead of a likely turn; costs no model call',
    body: z.strictObject({
      workspace,
      agent: Ref.optional().describe('Defaults to the agent asked last.'),
      conversation: Id.optional(),
    }),
    answer: Empty,
  },

  'POST /attachments': {
    summary: 'Upload a file, as application/octet-stream, to attach to a message',
    query: z.object({ name: z.string().trim().min(1).max(255), workspace }),
    transfer: 'upload',
    answer: Attachment,
  },
  'GET /attachments/:id': {
    summary: 'Download an attachment',
    callers: 'person or turn',
    transfer: 'download',
    answer: z.unknown(),
  },

  'POST /ask': {
    summary: 'Ask an agent',
    idempotent: true,
    body: z.strictObject({
      agent: Ref,
      text: Text,
      conversation: Id.optional(),
      room: Ref.optional().describe(
        'The id or name of the room for a new conversation. Defaults to the oldest public one.',
      ),
      workspace,
      attachments,
      grants,
    }),
    answer: Asked,
  },
  'GET /turns/:id': { summary: 'A turn', answer: Turn },
  'GET /turns/:id/events': {
    summary: "A turn's events as server-sent events, from the start or from Last-Event-ID; `end` is the last",
    transfer: 'events',
    answer: TurnEvent,
  },
  'POST /turns/:id/stop': { summary: 'Stop a turn; one that has ended stays as it is', answer: Empty },
  'POST /turns/:id/retry': { summary: 'Ask again what an ended turn was asked', idempotent: true, answer: Asked },

  'GET /inbox': {
    summary: 'The open approvals and questions that wait for the caller',
    answer: z.object({ items: z.array(InboxItem) }),
  },
  'GET /inbox/:id': { summary: 'An approval or a question, open or settled', answer: InboxItem },
  'POST /inbox/:id/answer': { summary: 'Answer; 409 once settled', body: Answer, answer: InboxItem },

  'GET /fuel': {
    summary: "A workspace's provider keys, without the keys themselves",
    query: z.object({ workspace }),
    answer: z.object({ keys: z.array(FuelKey) }),
  },
  'PUT /fuel/:id': {
    summary: 'Store the key for `anthropic` or `openai`, or replace it; for admins',
    body: NewFuelKey.extend({ workspace }),
    answer: FuelKey,
  },
  'DELETE /fuel/:id': { summary: "Remove a provider's key; for admins", query: z.object({ workspace }), answer: Empty },
  'GET /usage': {
    summary: 'Tokens and cost by day, person, agent and device, and the usage left in each lane',
    query: z.object({ workspace, days: z.coerce.number<number>().int().min(1).max(366).default(30) }),
    answer: UsageReport,
  },
  'GET /budgets': {
    summary: "A workspace's budgets; a member gets their own and the agents'",
    query: z.object({ workspace }),
    answer: z.object({ budgets: z.array(Budget), people: z.array(Named).describe('Whom the caller may give one.') }),
  },
  'PUT /budgets': {
    summary: 'Set the budget of a requester or an agent for a period, in place of any earlier one; for admins',
    body: NewBudget.extend({ workspace }),
    answer: Budget,
  },
  'DELETE /budgets/:id': { summary: 'Remove a budget; for admins', query: z.object({ workspace }), answer: Empty },

  'GET /audit': {
    summary: 'Who asked, what was decided and by whom, newest first',
    query: z.object({
      workspace,
      agent: Ref.optional(),
      action: AuditEntry.shape.action.optional(),
      before: Id.optional().describe('The `next` of the previous page.'),
      limit,
    }),
    answer: z.object({ entries: z.array(AuditEntry), next: Id.nullable() }),
  },
  ...NOTIFICATION_API,
  ...JOB_API,
  ...TERMINAL_API,
  ...HISTORY_API,
  ...FORK_API,
  ...PEER_API,
  ...TRANSFER_API,
  ...NETWORK_API,
  ...TASK_API,
  ...OVERVIEW_API,
  ...SEARCH_API,
  ...WEBHOOK_API,
  ...SCHEDULE_API,
  ...DECISION_API,
  ...FILE_API,
  ...ROOM_API,
  ...PEOPLE_API,
  ...OPERATIONS_API,

  'POST /tools/read_messages': {
    summary: 'Hub tool: read the conversation',
    callers: 'turn',
    body: HUB_TOOLS.read_messages.input,
    answer: z.object({ messages: z.array(Said), more: z.boolean() }),
  },
  'POST /tools/post_message': {
    summary: 'Hub tool: post in the conversation',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.post_message.input,
    answer: z.object({ message: Id }),
  },
} as const satisfies Record<string, Route>;

export type Api = typeof API;
export type RouteKey = keyof Api;
export type AnswerOf<K extends RouteKey> = z.output<Api[K]['answer']>;
