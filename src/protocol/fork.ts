import * as z from 'zod';
import { Handle, Id } from './agent.ts';
import { HistoryHarness, SessionKey } from './history.ts';
import { Empty, Ref, Text, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { Named } from './views.ts';

/** Starts the first message of a conversation that carries on a session. */
export const CONTINUED_FROM = 'Continued from [';

const Prospect = z.object({
  harness: HistoryHarness,
  folder: z.string(),
  agents: z.array(Id).describe('Those on the device that have this harness first, and work in this folder.'),
});

export const FORK_RELAYS = {
  forkProspect: { input: z.object({ session: SessionKey }), result: Prospect },
  fork: { input: z.object({ session: SessionKey, agent: Id, conversation: Id }), result: Empty },
} as const;

export const ForkPlan = Prospect.extend({
  device: Id,
  agents: z.array(Named).describe('Those that can carry it on: on this device alone, with its harness and folder.'),
  suggestion: Handle.describe('A free name for a new one.'),
});
export type ForkPlan = z.infer<typeof ForkPlan>;

/** The body of `POST /agents` for an agent that fits the plan. */
export function agentFor({ device, harness, folder }: ForkPlan, name: string) {
  return { name, device, mode: 'coding' as const, cwd: folder, ownerOnly: true, harnesses: [{ harness, model: null }] };
}

export const FORK_API = {
  'GET /devices/:id/continue': {
    summary: 'Which agents could carry on a session that was run by hand; refused, with the mend, if none ever could',
    query: z.object({ session: SessionKey, workspace }),
    answer: ForkPlan,
  },
  'POST /devices/:id/continue': {
    summary: "Carry on a copy of such a session, in the caller's direct room with the agent",
    body: z.strictObject({
      session: SessionKey,
      workspace,
      agent: Ref.optional().describe('Defaults to the first that fits.'),
      text: Text.optional().describe('The first request.'),
    }),
    answer: z.object({ room: Id, conversation: Id, agent: Named, turn: Id.nullable() }),
  },
  'GET /conversations/:id/resume': {
    summary: "The commands that resume a conversation's sessions in a terminal, on the caller's own devices",
    answer: z.object({
      commands: z.array(
        z.object({ agent: Named, device: z.object({ id: Id, label: z.string() }), command: z.string() }),
      ),
    }),
  },
} as const satisfies Record<string, Route>;
