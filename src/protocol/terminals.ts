import * as z from 'zod';
import { Id } from './agent.ts';
import type { Route } from './route.ts';

const Size = z.int().min(2).max(500);
export const TerminalId = z.uuid();

export const Terminal = z.object({
  id: TerminalId,
  title: z.string().describe("The agent's name, or the task's title."),
  folder: z.string(),
  running: z.boolean(),
  startedAt: z.int(),
});
export type Terminal = z.infer<typeof Terminal>;

export const Terminals = z.object({
  problem: z
    .object({ message: z.string(), command: z.string().nullable() })
    .nullable()
    .describe('Why the device opens none.'),
  terminals: z.array(Terminal),
});

export const NewTerminal = z.strictObject({
  place: z.union([z.strictObject({ agent: Id }), z.strictObject({ task: Id, attempt: z.int().positive() })]),
  cols: Size.default(120),
  rows: Size.default(30),
});

export const TERMINAL_API = {
  'GET /devices/:id/terminals': { summary: "The terminals on one of the caller's devices", answer: Terminals },
  'POST /devices/:id/terminals': {
    summary: "Open a shell in an agent's folder or a task's worktree, outside any sandbox",
    body: NewTerminal,
    answer: Terminal,
  },
  'DELETE /devices/:id/terminals': {
    summary: 'End a terminal, and all that runs in it',
    query: z.object({ terminal: TerminalId }),
    answer: z.object({}),
  },
} as const satisfies Record<string, Route>;

/** The query of the WebSocket at /api/v1/terminal. On it, a binary frame is input or output, and a text frame is JSON. */
export const Attach = z.object({
  device: Id,
  terminal: TerminalId,
  from: z.coerce.number<number>().int().nonnegative().default(0).describe('The offset of the first byte wanted.'),
});

export const ViewerFrame = z.discriminatedUnion('type', [
  /** All output before this offset has been shown. The device sends only a little beyond the last one. */
  z.object({ type: z.literal('seen'), offset: z.int().nonnegative() }),
  z.object({ type: z.literal('resize'), cols: Size, rows: Size }),
  /** A page cannot see the socket's own pings, so this is how it finds a link that died silently. */
  z.object({ type: z.literal('ping') }),
]);
export type ViewerFrame = z.infer<typeof ViewerFrame>;

export type TerminalFrame =
  /**
   * The output that follows starts here. It comes first, and again if the viewer has missed some.
   * The first one has `end`: what lies before that is a replay.
   */
  | { type: 'at'; offset: number; end?: number }
  | { type: 'pong' }
  /** The terminal has taken this much more of the input. */
  | { type: 'took'; bytes: number }
  | { type: 'exit'; exitCode: number | null; signal: string | null }
  | { type: 'error'; message: string };

export const TERMINAL_RELAYS = {
  terminals: { input: z.object({}), result: Terminals },
  openTerminal: { input: NewTerminal, result: Terminal },
  closeTerminal: { input: z.object({ terminal: TerminalId }), result: z.object({}) },
};
