import * as z from 'zod';
import { Id } from './agent.ts';
import { SessionKey } from './history.ts';
import { JobResult } from './jobs.ts';
import { Empty, limit, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { HUB_TOOLS } from './tools.ts';
import { Named, Progress } from './views.ts';

/** The text of one mail is bounded by the tool `message_session`, at 20,000 characters. */
export const PEER_LIMITS = {
  /** Mails and jobs in one chain, each sent after reading the one before. */
  hops: 8,
  /** A chain ends when its session has read nothing for this long. */
  quietMinutes: 5,
  sentPerMinute: 30,
  unreadPerSession: 100,
  /** Mail, questions and absent sessions are forgotten after this. */
  keptDays: 14,
  /** Of one person. The longest absent give way. */
  sessions: 500,
  openQuestionsPerSession: 10,
  leaseSeconds: 40,
} as const;

const MailText = HUB_TOOLS.message_session.input.shape.text;
const Instance = z
  .string()
  .regex(/^[\w-]{8,64}$/)
  .describe('Made at random by the process, which keeps it for as long as it lives.');
const as = SessionKey.optional().describe('The key of the sub-agent that makes this call, if one does.');
const hold = z.boolean().default(false).describe('Waits for up to 25 s.');

/** A session that someone runs by hand, as the hub knows it. Only that person can see or reach it. */
export const Peer = z.object({
  id: Id,
  name: z.string().describe("Its address, such as codex-shop. Unique among the person's sessions."),
  device: Named,
  harness: z.string(),
  session: SessionKey.nullable(),
  folder: z.string().nullable(),
  connected: z.boolean(),
  seenAt: z.int().nullable().describe('Null if it has never connected, and only has mail waiting.'),
  progress: Progress.nullable(),
  unread: z.int(),
});
export type Peer = z.infer<typeof Peer>;

export const Party = z.object({
  kind: z.enum(['owner', 'session', 'agent']),
  name: z.string().describe("The address to answer to: a session's name, or @agent. The owner has none."),
  subAgent: SessionKey.nullable(),
});
export type Party = z.infer<typeof Party>;

/** Where the steps of an agent's turn can be read. */
export const TurnLog = z.object({ turn: Id, device: z.string(), command: z.string(), room: Id, conversation: Id });
export type TurnLog = z.infer<typeof TurnLog>;

export const Mail = z.object({
  id: Id,
  from: Party,
  to: Party,
  text: z.string(),
  state: z
    .enum(['stored', 'read', 'passed', 'asked'])
    .describe("`passed`: it was for a sub-agent, and its parent read it. `asked`: it became an agent's turn."),
  hops: z.int(),
  log: TurnLog.nullable().describe('Set in mail to an agent, and in its reply.'),
  createdAt: z.int(),
  readAt: z.int().nullable(),
});
export type Mail = z.infer<typeof Mail>;

export const PeerQuestion = z.object({
  id: Id,
  peer: Peer.pick({ id: true, name: true, device: true, session: true }),
  question: z.string(),
  options: z.array(z.string()),
  recommended: z.string().nullable(),
  state: z.enum(['open', 'answered', 'withdrawn', 'expired']),
  answer: z.string().nullable(),
  createdAt: z.int(),
  expiresAt: z.int(),
});
export type PeerQuestion = z.infer<typeof PeerQuestion>;

/** Its status is that of its latest turn. `reply` is set once that has ended, and does not come as mail too. */
export const PeerJob = JobResult.extend({ ended: z.boolean(), log: TurnLog });
export type PeerJob = z.infer<typeof PeerJob>;

const to = Ref.describe("A session's name, id or key, or an agent: @name. A bare name is a session's first.");
const subAgent = SessionKey.optional().describe('A sub-agent of that session, for whom it is meant.');
const Job = HUB_TOOLS.delegate.input;

/** Refusals: `hop_limit`, `job_limit`, `too_many` and `queue_full`; `not_found` for a peer that must register again. */
export const PEER_API = {
  'POST /peers': {
    summary: 'Connect a hand-run session. Repeat it when its key is learnt or changes, and use the id that comes back',
    body: z.strictObject({
      device: Ref.describe("One of the caller's own, by id or label."),
      instance: Instance,
      harness: z.string().regex(/^[\w.-]{1,40}$/),
      session: SessionKey.nullable().default(null).describe("The top session's key, never a sub-agent's."),
      folder: z.string().max(4096).nullable().default(null),
    }),
    answer: Peer,
  },
  'GET /peers': {
    summary: "The caller's hand-run sessions, last seen first",
    query: z.object({ state: z.enum(['connected', 'all']).default('all'), limit }),
    answer: z.object({ peers: z.array(Peer), more: z.boolean() }),
  },
  'POST /peers/:id/hold': {
    summary: 'Stay connected for 40 s more. It answers after 25 s, or once `unread` differs; call it again at once',
    body: z.strictObject({ instance: Instance, unread: z.int().nonnegative().optional() }),
    answer: Peer,
  },
  'POST /peers/:id/leave': {
    summary: 'Disconnect, and withdraw its questions, unless another process has taken the session over',
    body: z.strictObject({ instance: Instance }),
    answer: Empty,
  },
  'POST /peers/:id/progress': {
    summary: "Show a session's progress on its page; with no field, clear it",
    body: HUB_TOOLS.report_progress.input,
    answer: Empty,
  },

  'POST /peers/:id/mail': {
    summary: "Send mail as a session. An agent's reply comes back as mail",
    idempotent: true,
    body: z.strictObject({ to, subAgent, text: MailText, as, workspace }),
    answer: Mail.extend({ connected: z.boolean().describe("Whether that session, or that agent's device, is.") }),
  },
  'POST /peers/:id/receive': {
    summary:
      "A session's unread mail, oldest first, which comes again until it is confirmed. Without `as`, that includes the mail of sub-agents that are not asking for their own",
    body: z.strictObject({ as, hold }),
    answer: z.object({ mail: z.array(Mail), more: z.boolean() }),
  },
  'POST /peers/:id/read': {
    summary: 'Confirm that this mail has been handed to the session',
    body: z.strictObject({ mail: z.array(Id).min(1).max(100), as }),
    answer: Empty,
  },
  'POST /mail': {
    summary: "Write to one of the caller's sessions: by its address, or by device and key if it has never connected",
    idempotent: true,
    body: z.strictObject({
      to: z.union([Ref, z.strictObject({ device: Ref, session: SessionKey })]),
      subAgent,
      text: MailText,
    }),
    answer: Mail.extend({ connected: z.boolean() }),
  },
  'GET /mail': {
    summary: "The mail from and to one of the caller's sessions, newest first, and its open questions",
    query: z.object({
      peer: Ref.describe("A session's name, id or key."),
      device: Id.optional().describe('With it, a key that the hub does not know gives an empty answer.'),
      subAgent: SessionKey.optional().describe("Only that sub-agent's mail."),
      before: Id.optional().describe('The `next` of the previous page.'),
      limit,
    }),
    answer: z.object({
      peer: Peer.nullable(),
      mail: z.array(Mail),
      next: Id.nullable(),
      questions: z.array(PeerQuestion),
    }),
  },

  'POST /peers/:id/questions': {
    summary: 'Ask the owner a question as a session',
    idempotent: true,
    body: HUB_TOOLS.ask.input.extend({ timeoutSeconds: z.int().min(1).max(86_400).default(1800) }),
    answer: PeerQuestion,
  },
  'GET /peer-questions': {
    summary: "The open questions of the caller's sessions, oldest first; at most 100",
    answer: z.object({ questions: z.array(PeerQuestion) }),
  },
  'POST /peer-questions/:id/wait': {
    summary: 'A question; with `hold`, once it is no longer open',
    body: z.strictObject({ hold }),
    answer: PeerQuestion,
  },
  'POST /peer-questions/:id/answer': {
    summary: "Answer a session's question",
    body: z.strictObject({ text: MailText }),
    answer: PeerQuestion,
  },
  'DELETE /peer-questions/:id': { summary: 'Withdraw a question, if it is still open', answer: PeerQuestion },

  'POST /peers/:id/jobs': {
    summary: "Delegate as a session: the job is a conversation in the owner's direct room with that agent",
    idempotent: true,
    body: Job.pick({ agent: true, task: true, grants: true }).extend({ workspace }),
    answer: PeerJob,
  },
  'GET /peers/:id/jobs': {
    summary: "A session's newest jobs, without their replies",
    query: z.object({ limit }),
    answer: z.object({ jobs: z.array(PeerJob) }),
  },
  'POST /peer-jobs/:id/messages': {
    summary: 'Send such a job a follow-up',
    idempotent: true,
    body: z.strictObject({ text: Job.shape.task }),
    answer: PeerJob,
  },
  'POST /peer-jobs/:id/wait': {
    summary: 'Such a job; with `hold`, once it has ended',
    body: z.strictObject({ hold }),
    answer: PeerJob,
  },
  'POST /peer-jobs/:id/cancel': { summary: 'Stop such a job, and all that it has delegated', answer: Empty },

  'POST /tools/list_sessions': {
    summary: "Hub tool: the requester's hand-run sessions",
    callers: 'turn',
    body: HUB_TOOLS.list_sessions.input,
    answer: z.object({
      sessions: z.array(Peer.pick({ name: true, folder: true, connected: true }).extend({ device: z.string() })),
    }),
  },
  'POST /tools/message_session': {
    summary: 'Hub tool: write to one of them',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.message_session.input,
    answer: z.object({ state: Mail.shape.state, connected: z.boolean() }),
  },
} as const satisfies Record<string, Route>;
