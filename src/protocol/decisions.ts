import * as z from 'zod';
import { Id } from './agent.ts';
import { limit, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { DecisionScope, HUB_TOOLS, Memory } from './tools.ts';
import { Named } from './views.ts';

const State = z.object({
  revision: z.int(),
  title: z.string(),
  text: z.string(),
  person: Named.describe('Who made this revision, or asked the agent that did.'),
  agent: Named.nullable(),
});

/** A pinned choice, which the agents in its scope are given. */
export const Decision = State.extend({
  id: Id,
  scope: DecisionScope,
  subject: Named.nullable().describe('The room or the agent that it is for.'),
  updatedAt: z.int(),
  retiredAt: z.int().nullable(),
});
export type Decision = z.infer<typeof Decision>;

export const Revision = State.extend({ change: z.enum(['written', 'retired', 'restored']), createdAt: z.int() });
export type Revision = z.infer<typeof Revision>;

const { title, text } = HUB_TOOLS.record_decision.input.shape;
const base = z.int().positive().describe('The revision that this replaces. Any other is a 409 `conflict`.');
const place = {
  workspace,
  room: Ref.optional().describe("A room's id or name."),
  agent: Ref.optional().describe("An agent's id or name."),
};

export const DECISION_API = {
  'GET /decisions': {
    summary: 'Decisions, newest first',
    query: z.object({
      ...place,
      scope: DecisionScope.optional(),
      state: z.enum(['pinned', 'retired']).default('pinned'),
      before: Id.optional().describe('The `next` of the previous page.'),
      limit,
    }),
    answer: z.object({ decisions: z.array(Decision), next: Id.nullable() }),
  },
  'POST /decisions': {
    summary: 'Record a decision for a room, for an agent, or else for the workspace',
    idempotent: true,
    body: z.strictObject({ ...place, title, text: text.default('') }),
    answer: Decision,
  },
  'GET /decisions/:id': { summary: 'A decision', answer: Decision },
  'PATCH /decisions/:id': {
    summary: 'Revise a decision',
    body: z.strictObject({ base, title: title.optional(), text: text.optional() }),
    answer: Decision,
  },
  'GET /decisions/:id/revisions': {
    summary: "A decision's history, newest first",
    query: z.object({ before: z.coerce.number<number>().int().positive().optional(), limit }),
    answer: z.object({ revisions: z.array(Revision), next: z.int().nullable() }),
  },
  'POST /decisions/:id/retire': {
    summary: 'Stop giving a decision to agents',
    body: z.strictObject({ base }),
    answer: Decision,
  },
  'POST /decisions/:id/restore': {
    summary: 'Bring back a retired decision, or the words of an earlier revision',
    body: z.strictObject({ base, revision: z.int().positive().optional() }),
    answer: Decision,
  },

  'POST /tools/read_decisions': {
    summary: "Hub tool: the decisions in the turn's scope",
    callers: 'turn',
    body: HUB_TOOLS.read_decisions.input,
    answer: Memory.pick({ decisions: true }),
  },
  'POST /tools/record_decision': {
    summary: 'Hub tool: record or revise a decision',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.record_decision.input,
    answer: Decision.pick({ id: true, revision: true, scope: true }),
  },
} as const satisfies Record<string, Route>;
