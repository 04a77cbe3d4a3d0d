import * as z from 'zod';
import { Grants, Id } from './agent.ts';
import {
  AttemptState,
  Branch,
  Changes,
  CheckCommands,
  DiffRequest,
  Landed,
  Landing,
  Patches,
  Repo,
} from './attempts.ts';
import { TurnStatus } from './events.ts';
import { LIMITS } from './limits.ts';
import type { Route } from './route.ts';
import { HUB_TOOLS } from './tools.ts';
import { Named, Progress } from './views.ts';

/** From the last in line to the first. A turn that is no task's is `normal`. */
export const Priority = z.enum(['low', 'normal', 'high', 'urgent']);
export type Priority = z.infer<typeof Priority>;

export const Outcome = z.enum(['merged', 'pr', 'held', 'discarded', 'unmerged']);
export type Outcome = z.infer<typeof Outcome>;

/** The board's columns. `review` also holds what is held, and `closed` what was cancelled. */
export const TaskState = z.enum(['queued', 'working', 'review', 'failed', 'closed']);
export type TaskState = z.infer<typeof TaskState>;

export const Attempt = AttemptState.extend({
  number: z.int(),
  device: z.object({ id: Id, label: z.string(), online: z.boolean(), owner: Named }),
});
export type Attempt = z.infer<typeof Attempt>;

/** What a task is made from, wherever it comes from. */
export const TaskSpec = z.object({
  repo: Repo.nullable()
    .default(null)
    .describe("A folder on the device, or a remote's URL. Null takes the agent's folder."),
  base: Branch.nullable().default(null).describe("Null takes the repository's default branch."),
  grants: Grants.nullable().default(null),
  verify: CheckCommands.default([]).describe(
    "Run by the device when the agent has finished. Empty takes the agent's own.",
  ),
  priority: Priority.default('normal'),
});
export type TaskSpec = z.infer<typeof TaskSpec>;

export const Task = TaskSpec.extend({
  id: Id,
  title: z.string(),
  workspace: Id,
  room: Id,
  conversation: Id.describe('Its first message is the instructions. Asking its agent there goes on in the worktree.'),
  agent: Named,
  requester: Named,
  state: TaskState,
  turn: Id.describe('The latest one.'),
  status: TurnStatus.describe("That turn's."),
  reason: z.string().optional().describe('Why it waits, or why it did not end as done.'),
  progress: Progress.nullable(),
  branch: z.string().nullable(),
  verified: z.boolean(),
  attempt: Attempt.nullable().describe('The current one, once it has a worktree.'),
  earlier: z.array(Attempt).describe('Their branches are kept.'),
  outcome: Outcome.nullable(),
  outcomeDetail: z
    .string()
    .nullable()
    .describe("The reason for holding, the pull request's URL, or how it was merged."),
  outcomeBy: Named.nullable(),
  canLand: z.boolean().describe("The caller may merge and push it: they own its attempt's device."),
  createdAt: z.int(),
  updatedAt: z.int(),
});
export type Task = z.infer<typeof Task>;

const Ref = z.string().trim().min(1).max(200);
const Comment = z.strictObject({
  path: z.string().min(1).max(4096),
  line: z.int().positive(),
  side: z.enum(['new', 'old']).default('new'),
  code: z.string().max(1_000).default('').describe('That line, for the agent to find it by.'),
  text: z.string().trim().min(1).max(10_000),
});

export const TASK_API = {
  'POST /tasks': {
    summary: 'Add a task',
    idempotent: true,
    body: z.strictObject({
      ...TaskSpec.shape,
      text: z.string().trim().min(1).max(LIMITS.messageChars),
      agent: Ref,
      room: Id.optional(),
      workspace: Ref.optional(),
    }),
    answer: z.object({ task: Id, turn: Id, conversation: Id }),
  },
  'GET /tasks': {
    summary: 'Tasks, newest first',
    query: z.object({
      workspace: Ref.optional(),
      state: TaskState.optional(),
      conversation: Id.optional(),
      before: Id.optional().describe('The `next` of the previous page.'),
      limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageItems).default(50),
    }),
    answer: z.object({ tasks: z.array(Task), next: Id.nullable() }),
  },
  'GET /tasks/:id': { summary: 'A task', answer: Task },
  'POST /tasks/:id/cancel': { summary: 'Stop a task; what it has done stays on its branch', answer: Task },
  'POST /tasks/:id/retry': {
    summary: 'Start a new attempt; the old branch is kept',
    idempotent: true,
    answer: z.object({ turn: Id }),
  },
  'GET /tasks/:id/changes': {
    summary: 'Its commits, changed files and check output, from the device',
    answer: Changes,
  },
  'POST /tasks/:id/diff': {
    summary: 'The diff of some of its files, from the device',
    body: DiffRequest,
    answer: Patches,
  },
  'POST /tasks/:id/review': {
    summary: 'Hand comments back to the agent, which goes on in the same worktree',
    idempotent: true,
    body: z.strictObject({
      text: z.string().trim().max(50_000).default(''),
      comments: z.array(Comment).max(100).default([]),
      update: z.boolean().default(false).describe('Have it merge in the newest base, and resolve the conflicts.'),
    }),
    answer: z.object({ turn: Id }),
  },
  'POST /tasks/:id/land': {
    summary: "Merge, push or open a pull request, as the device's owner; `head` is the commit that was reviewed",
    body: Landing,
    answer: Landed.extend({ task: Task }),
  },
  'POST /tasks/:id/hold': {
    summary: 'Hold it with a reason, or with null take it up again',
    body: z.strictObject({ reason: z.string().trim().min(1).max(LIMITS.reasonChars).nullable() }),
    answer: Task,
  },
  'POST /tasks/:id/discard': { summary: "Delete its current attempt's branch and worktree", answer: Task },
  'POST /tools/add_task': {
    summary: 'Hub tool: add a task',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.add_task.input,
    answer: z.object({ task: Id.nullable(), waiting: z.string().nullable() }),
  },
} as const satisfies Record<string, Route>;
