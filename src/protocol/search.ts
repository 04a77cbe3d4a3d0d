import * as z from 'zod';
import { Id } from './agent.ts';
import { Unasked } from './history.ts';
import { limit, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { HUB_TOOLS, SearchKind } from './tools.ts';
import { Named } from './views.ts';

const Marked = z.array(z.object({ text: z.string(), match: z.boolean() })).describe('Plain text, in pieces.');

export const HitKind = z.enum([...SearchKind.options, 'session']);

export const Hit = z.object({
  kind: HitKind,
  id: z
    .string()
    .describe("The message's, file's or decision's, or a session's key. A job's hit is one of its messages."),
  title: Marked.describe("The conversation's, job's or decision's title, or the file's path."),
  snippet: Marked,
  link: z.string().describe('The path at which the web app shows it.'),
  author: z.string().nullable().describe("A person's name, or an agent's after an @."),
  room: Named.extend({ kind: z.enum(['public', 'private', 'direct']) }).nullable(),
  conversation: Id.nullable(),
  position: z.int().nullable(),
  job: Id.nullable(),
  device: Named.optional().describe('Where a session that was run by hand lies.'),
  archived: z.boolean(),
  at: z.int(),
});
export type Hit = z.infer<typeof Hit>;

const Time = z.coerce.number<number>().int();

const Search = z.strictObject({
  q: HUB_TOOLS.search.input.shape.query,
  kind: SearchKind.optional(),
  agent: Ref.optional().describe("An agent's id or name: what it wrote, its jobs, and decisions for it."),
  room: Ref.optional().describe("A room's id or name."),
  since: Time.optional().describe('At or after this time, in milliseconds since 1970.'),
  until: Time.optional().describe('Before this time.'),
  workspace,
});
export type Search = z.infer<typeof Search>;

const indexing = z.boolean().describe('The index is still catching up, so some hits may be missing.');

/** A hit as an agent is given it. */
const ToldHit = z.object({
  kind: HitKind,
  title: z.string(),
  text: z.string(),
  author: z.string().optional(),
  room: z.string().optional(),
  conversation: Id.optional(),
  position: z.int().optional(),
  at: z.string(),
  link: z.string(),
});
export type ToldHit = z.infer<typeof ToldHit>;

export const SEARCH_API = {
  'GET /search': {
    summary: "Search messages, jobs, files, decisions and the caller's own sessions; newest first",
    query: Search.extend({
      kind: HitKind.optional(),
      before: Time.optional().describe('The `next` of the previous page.'),
      limit: limit.default(20),
    }),
    answer: z.object({
      results: z.array(Hit),
      next: z.int().nullable(),
      indexing,
      asked: z.array(Id).describe('The devices whose sessions were searched.'),
      unasked: z.array(Unasked),
    }),
  },
  'POST /search/summaries': {
    summary: "Ask an agent to sum up a search's newest hits, in a direct message with it",
    idempotent: true,
    body: Search.omit({ workspace: true }).extend({
      by: Ref.describe('The agent to ask.'),
      into: Id.describe('A room from `POST /direct-messages`.'),
    }),
    answer: z.object({
      turn: Id,
      conversation: Id,
      hits: z.int().describe('How many it was given.'),
      withheld: z.int().describe("How many of the caller's newest hits lie in rooms that the agent is not in."),
    }),
  },
  'POST /tools/search': {
    summary: 'Hub tool: search',
    callers: 'turn',
    body: HUB_TOOLS.search.input,
    answer: z.object({ results: z.array(ToldHit), more: z.boolean(), indexing }),
  },
} as const satisfies Record<string, Route>;
