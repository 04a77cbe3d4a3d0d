import * as z from 'zod';
import { Id } from './agent.ts';
import { TurnStatus, Usage } from './events.ts';
import { LIMITS } from './limits.ts';
import type { Route } from './route.ts';
import { HUB_TOOLS } from './tools.ts';
import { Named, Progress } from './views.ts';

/** Work that one agent has handed to another. It has a conversation of its own, and the state of its latest turn. */
export const Job = z.object({
  id: Id,
  title: z.string(),
  room: Id,
  conversation: Id,
  origin: Id.describe('The conversation in which a person asked for the work.'),
  parent: Id.nullable().describe('The job that delegated it.'),
  parentTurn: Id,
  from: Named.describe('The agent that delegated it.'),
  agent: Named,
  requester: Named,
  turn: Id,
  status: TurnStatus,
  reason: z.string().optional(),
  progress: Progress.nullable(),
  usage: Usage.optional(),
  archived: z.boolean().describe('It ended over a day ago.'),
  createdAt: z.int(),
  endedAt: z.int().nullable(),
});
export type Job = z.infer<typeof Job>;

/** For all the jobs that come of one request. At any of them the requester is asked whether to go on. */
export const JobLimits = z.strictObject({
  depth: z.int().min(1).max(10),
  count: z.int().min(1).max(200).describe('Jobs and follow-ups.'),
  usd: z.number().positive().max(10_000),
  tokens: z.int().positive().describe('Output, and input that was not cached.'),
});
export type JobLimits = z.infer<typeof JobLimits>;

export const JobResult = Job.pick({ status: true, reason: true, progress: true }).extend({
  job: Id,
  agent: z.string(),
  title: z.string(),
  reply: z.string().optional(),
  log: z
    .object({ turn: Id, device: z.string(), command: z.string() })
    .optional()
    .describe('Once it has ended: the command that shows it step by step, on the device with that label.'),
});
export type JobResult = z.infer<typeof JobResult>;

const Empty = z.object({});
const workspace = z.string().max(200).optional();
const Started = z.object({
  job: Id.nullable(),
  waiting: z.string().nullable().describe('Set while a person is being asked. Call again.'),
});

export const JOB_API = {
  'GET /jobs': {
    summary: 'Jobs, newest first',
    query: z.object({
      workspace,
      origin: Id.optional().describe('Only those that came of this conversation.'),
      state: z.enum(['working', 'finished', 'archived']).optional(),
      before: Id.optional().describe('The `next` of the previous page.'),
      limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageItems).default(50),
    }),
    answer: z.object({ jobs: z.array(Job), next: Id.nullable() }),
  },
  'GET /jobs/:id': { summary: 'A job', answer: Job },
  'POST /jobs/:id/cancel': { summary: 'Stop a job, and all that it has delegated', answer: Empty },
  'GET /job-limits': {
    summary: "A workspace's limits on delegation",
    query: z.object({ workspace }),
    answer: JobLimits,
  },
  'PATCH /job-limits': {
    summary: 'Change them, as an admin',
    body: JobLimits.partial().extend({ workspace }),
    answer: JobLimits,
  },

  'POST /tools/report_progress': {
    summary: 'Hub tool: report progress',
    callers: 'turn',
    body: HUB_TOOLS.report_progress.input,
    answer: Empty,
  },
  'POST /tools/list_agents': {
    summary: "Hub tool: the room's agents, and the caller's jobs",
    callers: 'turn',
    body: HUB_TOOLS.list_agents.input,
    answer: z.object({
      agents: z.array(z.object({ name: z.string(), mode: z.string(), harness: z.string(), online: z.boolean() })),
      jobs: z.array(JobResult),
    }),
  },
  'POST /tools/delegate': {
    summary: 'Hub tool: start a job',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.delegate.input,
    answer: Started,
  },
  'POST /tools/message_job': {
    summary: 'Hub tool: send a job a follow-up',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.message_job.input,
    answer: Started,
  },
  'POST /tools/wait_job': {
    summary: "Hub tool: a job's state; with `hold`, once it has ended or after 25 s",
    callers: 'turn',
    body: HUB_TOOLS.wait_job.input.extend({ hold: z.boolean().default(false) }),
    answer: JobResult,
  },
  'POST /tools/cancel_job': {
    summary: 'Hub tool: stop a job',
    callers: 'turn',
    body: HUB_TOOLS.cancel_job.input,
    answer: Empty,
  },
} as const satisfies Record<string, Route>;
