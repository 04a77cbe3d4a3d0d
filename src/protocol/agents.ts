import * as z from 'zod';
import { AgentSettings, Handle, Id } from './agent.ts';
import { ModelId } from './lanes.ts';
import { Empty, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { Agent } from './views.ts';

const AgentChanges = z
  .strictObject({
    ...AgentSettings.shape,
    model: ModelId.nullable().describe("The first harness's model. Without `harnesses`, it also picks that harness."),
    device: Ref.describe("A device's id or label."),
    pool: z.array(Ref).max(20).describe('Further devices of the same owner, by id or label.'),
  })
  .partial();

export const AGENT_API = {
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
} as const satisfies Record<string, Route>;
