import * as z from 'zod';
import { Id } from './agent.ts';
import { LIMITS } from './limits.ts';
import { limit } from './request-fields.ts';
import type { Route } from './route.ts';

export const HistoryHarness = z.enum(['claude-code', 'codex', 'opencode']);
export type HistoryHarness = z.infer<typeof HistoryHarness>;

export const SessionKey = z
  .string()
  .regex(/^(claude-code|codex|opencode):[\w.-]{1,200}$/, 'is not a session, such as codex:019a…')
  .describe("The harness, a colon and the harness's own id. A Claude Code sub-agent's id is SESSION.AGENT.");

const Cursor = z.string().max(200);
const Marked = z.array(z.object({ text: z.string(), match: z.boolean() }));
const Time = z.coerce.number<number>().int();

/** A session that someone ran by hand, as its harness keeps it. */
export const NativeSession = z.object({
  key: SessionKey,
  harness: HistoryHarness,
  title: z.string(),
  folder: z.string().nullable(),
  startedAt: z.int(),
  updatedAt: z.int(),
  parent: SessionKey.nullable().describe("Set in a sub-agent's session."),
  children: z.int().describe('How many sub-agents it has started.'),
});
export type NativeSession = z.infer<typeof NativeSession>;

const item = { id: z.string().describe('An item that comes again replaces the earlier one.'), at: z.int().nullable() };

export const HistoryItem = z.discriminatedUnion('type', [
  z.object({ ...item, type: z.enum(['user', 'assistant', 'notice']), text: z.string() }),
  z.object({
    ...item,
    type: z.literal('call'),
    call: z.string(),
    tool: z.string(),
    title: z.string(),
    input: z.string(),
  }),
  /** It belongs in the row of its `call`, which may be on an earlier page. */
  z.object({
    ...item,
    type: z.literal('result'),
    call: z.string(),
    output: z.string(),
    failed: z.boolean(),
    child: SessionKey.nullable().describe('The sub-agent that the call started.'),
  }),
]);
export type HistoryItem = z.infer<typeof HistoryItem>;

export const Indexing = z
  .object({ doneBytes: z.int(), totalBytes: z.int() })
  .nullable()
  .describe('Set while the index is catching up, so that some may be missing.');
export type Indexing = z.infer<typeof Indexing>;

export const SessionsQuery = z.object({
  harness: HistoryHarness.optional(),
  title: z.string().trim().max(LIMITS.queryChars).optional().describe('A part of the title or the folder.'),
  before: Cursor.optional().describe('The `next` of the previous page.'),
  limit,
});
export type SessionsQuery = z.infer<typeof SessionsQuery>;

export const Sessions = z.object({
  sessions: z.array(NativeSession).describe('Last changed first, without sub-agents.'),
  next: Cursor.nullable(),
  indexing: Indexing,
  problems: z.array(z.string()).describe('What could not be read, and why.'),
});
export type Sessions = z.infer<typeof Sessions>;

/** With no cursor, the page is the session's end. */
export const PageQuery = z.object({
  session: SessionKey,
  before: Cursor.optional().describe("A page's `before`: the items that come earlier."),
  after: Cursor.optional().describe("A page's `after`: what has come, or changed, since."),
  around: Cursor.optional().describe("A hit's `cursor`."),
});
export type PageQuery = z.infer<typeof PageQuery>;

export const SessionPage = z.object({
  session: NativeSession,
  family: z.array(NativeSession).describe('Its top session and all sub-agents below that, oldest first.'),
  resume: z.string().nullable().describe('The shell command that resumes it.'),
  items: z.array(HistoryItem).describe('Oldest first.'),
  before: Cursor.nullable().describe('Null at the start.'),
  after: Cursor,
  more: z.boolean().describe('There is more at `after` already.'),
  reset: z.boolean().describe('The session was rewritten, so this is its end, in place of all that was read.'),
});
export type SessionPage = z.infer<typeof SessionPage>;

export const HistoryQuery = z.object({
  q: z.string().trim().min(1).max(LIMITS.queryChars),
  since: Time.optional(),
  until: Time.optional().describe('Before this time.'),
  limit: z.coerce
    .number<number>()
    .int()
    .min(1)
    .max(2 * LIMITS.pageItems)
    .default(50),
});
export type HistoryQuery = z.infer<typeof HistoryQuery>;

export const HistoryHit = z.object({
  session: NativeSession,
  item: z.string(),
  cursor: Cursor,
  author: z.enum(['user', 'assistant', 'call']),
  snippet: Marked,
  at: z.int(),
});
export type HistoryHit = z.infer<typeof HistoryHit>;

export const HistoryHits = z.object({
  hits: z.array(HistoryHit).describe('Newest first.'),
  more: z.boolean(),
  indexing: Indexing,
});
export type HistoryHits = z.infer<typeof HistoryHits>;

export const HISTORY_RELAYS = {
  sessions: { input: SessionsQuery, result: Sessions },
  session: { input: PageQuery, result: SessionPage },
  searchHistory: { input: HistoryQuery, result: HistoryHits },
} as const;

/** A device of the caller's whose sessions a search had to leave out. */
export const Unasked = z.object({ device: Id, label: z.string(), reason: z.string() });
export type Unasked = z.infer<typeof Unasked>;

export const HISTORY_API = {
  'GET /devices/:id/sessions': {
    summary: "The sessions run by hand on one of the caller's devices; 409 `history_off` unless it shares them",
    query: SessionsQuery,
    answer: Sessions,
  },
  'GET /devices/:id/session': { summary: 'A page of such a session', query: PageQuery, answer: SessionPage },
} as const satisfies Record<string, Route>;

/** The path at which the web app shows a session. */
export function sessionLink(device: string, session: string, hit?: Pick<HistoryHit, 'cursor' | 'item'>): string {
  const query = hit && new URLSearchParams({ around: hit.cursor, item: hit.item });
  return `/sessions/${device}/${session}${query ? `?${query}` : ''}`;
}
