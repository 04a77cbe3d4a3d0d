import * as z from 'zod';
import type { Route } from './route.ts';

const Days = z.int().min(1).max(36_500).nullable();

/** In days. Null keeps for ever. */
export const Retention = z.strictObject({
  eventDays: Days.describe("For an ended turn's raw events. Its reply and steps stay."),
  auditDays: Days.describe('For audit entries.'),
  conversationDays: Days.describe('For a conversation in which nothing happens, with its jobs and attachments.'),
});
export type Retention = z.infer<typeof Retention>;

export const OPERATIONS_API = {
  'GET /retention': {
    summary: 'How long the hub keeps what',
    answer: Retention.extend({ mayChange: z.boolean().describe("The caller is the hub's owner.") }),
  },
  'PATCH /retention': {
    summary: "Change that, in every workspace; for the hub's owner",
    body: Retention.partial(),
    answer: Retention,
  },
} as const satisfies Record<string, Route>;
