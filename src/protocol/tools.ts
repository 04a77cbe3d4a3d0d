import * as z from 'zod';
import { Grants, Id } from './agent.ts';
import { Branch, CheckCommands, Repo } from './attempts.ts';
import { LIMITS } from './limits.ts';
import { Attachment } from './views.ts';

export interface HubTool {
  description: string;
  input: z.ZodObject;
  /** Calling it twice differs from calling it once. */
  changes?: true;
}

const Path = z.string().min(1).max(LIMITS.pathChars).describe('In the workspace, such as notes/plan.md.');
const base = z.int().nonnegative().describe('The version that you read and are replacing, or 0 for a new file.');
const Message = z.string().trim().min(1).max(LIMITS.messageChars);
const wait = z.boolean().default(true).describe('False returns at once; call wait_job later.');

export const SearchKind = z.enum(['message', 'job', 'file', 'decision']);
export type SearchKind = z.infer<typeof SearchKind>;

export const DecisionScope = z.enum(['workspace', 'room', 'agent']);

/** Every harness gets these. Unless the device does the work, one is served by `POST /tools/NAME`. */
export const HUB_TOOLS = {
  read_messages: {
    description: 'Read messages of a conversation, oldest first. Gives the newest ones unless `before` is set.',
    input: z.object({
      conversation: Id.optional().describe('Defaults to this one.'),
      before: z.int().positive().optional().describe('Only messages before this position.'),
      limit: z.int().min(1).max(LIMITS.pageItems).default(30),
    }),
  },
  post_message: {
    description: 'Post a separate message in this conversation. Your reply is posted anyway: do not repeat it here.',
    input: z.object({ text: Message.describe('Markdown.') }),
    changes: true,
  },
  ask: {
    description: 'Ask the person who made this request a question, and wait for the answer. It grants no permission.',
    input: z.object({
      question: z.string().min(1).max(10_000),
      options: z.array(z.string().min(1).max(500)).max(20).default([]).describe('They may also answer in free text.'),
      recommended: z.string().optional().describe('The option that you recommend.'),
    }),
  },
  report_progress: {
    description: 'Show how far a long piece of work has got.',
    input: z.object({
      percent: z.number().min(0).max(100).optional(),
      etaSeconds: z
        .number()
        .min(0)
        .max(30 * 86_400)
        .optional(),
      note: z.string().trim().max(LIMITS.titleChars).optional(),
    }),
  },
  search: {
    description: "Search the workspace's messages, jobs, files and decisions.",
    input: z.object({
      query: z.string().trim().min(1).max(LIMITS.queryChars),
      kind: SearchKind.optional(),
      limit: z.int().min(1).max(50).default(10),
    }),
  },
  list_files: {
    description:
      "List the workspace's shared files, which are not those of your folder. All its members can read them.",
    input: z.object({ folder: z.string().max(LIMITS.pathChars).default('') }),
  },
  read_file: {
    description: 'Read a shared text file, with its version.',
    input: z.object({ path: Path, offset: z.int().nonnegative().default(0).describe('In characters.') }),
  },
  write_file: {
    description: 'Write a shared text file. ABOUT.md is the memory that every agent here is given.',
    input: z.object({ path: Path, text: z.string().max(LIMITS.messageChars), base }),
    changes: true,
  },
  upload_file: {
    description: 'Copy a file from your folder to the shared files.',
    input: z.object({ from: z.string().min(1).max(4096).describe('The local path.'), path: Path, base }),
    changes: true,
  },
  read_decisions: { description: 'Read the decisions that hold for you here.', input: z.object({}) },
  record_decision: {
    description: 'Pin a choice that people have made, so that agents keep to it.',
    input: z.object({
      title: z.string().trim().min(1).max(LIMITS.titleChars),
      text: z.string().trim().max(LIMITS.decisionChars),
      scope: DecisionScope.default('room').describe('For every agent, for this room, or for you alone.'),
      replaces: z.object({ id: Id, revision: z.int().positive() }).optional().describe('The decision to revise.'),
    }),
    changes: true,
  },
  list_agents: {
    description: 'List the agents that you can delegate to, and the jobs that you have given them here.',
    input: z.object({}),
  },
  delegate: {
    description: 'Hand a job to another agent, and get its reply. It sees only `task`, and has no right that you lack.',
    input: z.object({
      agent: z.string().trim().min(1).max(200),
      task: Message,
      grants: Grants.optional().describe('Narrows its rights further.'),
      wait,
    }),
    changes: true,
  },
  wait_job: { description: 'Wait for a job to end, and get its reply.', input: z.object({ job: Id }) },
  message_job: {
    description: 'Send a follow-up to a job. Its agent goes on in the same session.',
    input: z.object({ job: Id, text: Message, wait }),
    changes: true,
  },
  add_task: {
    description:
      'Queue work on a repository, to be done on a branch of its own and reviewed by a person. It does not wait.',
    input: z.object({
      agent: z.string().trim().min(1).max(200),
      text: Message.describe('The instructions.'),
      repo: Repo.optional().describe("Defaults to that agent's folder."),
      base: Branch.optional(),
      verify: CheckCommands.optional().describe('Commands that must pass.'),
    }),
    changes: true,
  },
  cancel_job: { description: 'Stop a job, and the jobs that it has delegated.', input: z.object({ job: Id }) },
  list_sessions: { description: 'List the CLI sessions that your requester runs by hand.', input: z.object({}) },
  message_session: {
    description: 'Leave mail for one of those sessions.',
    input: z.object({ to: z.string().trim().min(1).max(200), text: z.string().trim().min(1).max(20_000) }),
    changes: true,
  },
} as const satisfies Record<string, HubTool>;
export type HubToolName = keyof typeof HUB_TOOLS;

export function hubToolCalled(name: string): HubTool | undefined {
  return Object.hasOwn(HUB_TOOLS, name) ? HUB_TOOLS[name as HubToolName] : undefined;
}

/** What the workspace keeps in mind for an agent. */
export const Memory = z.object({
  about: z.string().describe('ABOUT.md, or empty.'),
  decisions: z.array(
    z.object({ id: Id, revision: z.int(), scope: DecisionScope, title: z.string(), text: z.string() }),
  ),
});
export type Memory = z.infer<typeof Memory>;

/** A message as an agent reads it. */
export const Said = z.object({
  position: z.int(),
  author: z.string(),
  text: z.string(),
  attachments: z.array(Attachment).optional(),
});
export type Said = z.infer<typeof Said>;
