import * as z from 'zod';
import { Id } from './agent.ts';
import { Lane } from './lanes.ts';
import { Empty, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { Named } from './views.ts';

export const Spending = z.object({
  turns: z.int(),
  inputTokens: z.int().describe('Includes the cached ones.'),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  costUsd: z.number().nullable().describe('As the harnesses reported it. Null if no turn had a cost reported.'),
  unpricedTurns: z.int().describe('How many of the turns are missing from `costUsd`.'),
});
export type Spending = z.infer<typeof Spending>;

const Spenders = z.array(Named.extend(Spending.shape)).describe('The most tokens first.');

export const UsageReport = z.object({
  scope: z.enum(['workspace', 'own']).describe('A member gets only the turns that they asked for.'),
  total: Spending,
  days: z.array(Spending.extend({ day: z.iso.date() })).describe('Each day in UTC, ending with today.'),
  people: Spenders,
  agents: Spenders,
  devices: Spenders,
  lanes: z
    .array(Lane.pick({ harness: true, label: true, fuel: true, quotas: true, until: true }).extend({ device: Named }))
    .describe('The enabled lanes. `quotas` leaves out periods that have reset since the provider told of them.'),
});
export type UsageReport = z.infer<typeof UsageReport>;

const Period = z.enum(['day', 'month']).describe('A calendar day or month in UTC.');

export const Budget = z.object({
  id: Id,
  subject: Named.extend({ kind: z.enum(['person', 'agent']) }),
  period: Period,
  usd: z.number().nullable(),
  tokens: z.int().nullable().describe('Input and output together.'),
  spent: Spending.describe('In the current period.'),
  assumedUsd: z
    .number()
    .describe('What else counts against `usd`, for turns with no reported cost. 0 if `tokens` is set.'),
  usedUp: z.boolean(),
  resetsAt: z.int(),
});
export type Budget = z.infer<typeof Budget>;

export const NewBudget = z.strictObject({
  person: Ref.optional().describe("A requester's id or name. Give this or `agent`."),
  agent: Ref.optional(),
  period: Period.default('month'),
  usd: z.number().min(0).max(1e9).nullable().default(null),
  tokens: z.int().min(0).max(1e15).nullable().default(null),
});

export const USAGE_API = {
  'GET /usage': {
    summary: 'Tokens and cost by day, person, agent and device, and the usage left in each lane',
    query: z.object({ workspace, days: z.coerce.number<number>().int().min(1).max(366).default(30) }),
    answer: UsageReport,
  },
  'GET /budgets': {
    summary: "A workspace's budgets; a member gets their own and the agents'",
    query: z.object({ workspace }),
    answer: z.object({ budgets: z.array(Budget), people: z.array(Named).describe('Whom the caller may give one.') }),
  },
  'PUT /budgets': {
    summary: 'Set the budget of a requester or an agent for a period, in place of any earlier one; for admins',
    body: NewBudget.extend({ workspace }),
    answer: Budget,
  },
  'DELETE /budgets/:id': { summary: 'Remove a budget; for admins', query: z.object({ workspace }), answer: Empty },
} as const satisfies Record<string, Route>;
