import * as z from 'zod';
import { Id } from './agent.ts';
import type { Route } from './route.ts';
import { Firing, NewTrigger, Trigger, TriggerChanges, TriggerPage } from './triggers.ts';

export const Webhook = Trigger.extend({
  url: z.string(),
  problem: z.string().nullable().describe('Why no delivery can be verified, and the mend.'),
});
export type Webhook = z.infer<typeof Webhook>;

export const KeyedWebhook = Webhook.extend({ secret: z.string().describe('Shown only this once.') });
export type KeyedWebhook = z.infer<typeof KeyedWebhook>;

export const WEBHOOK_API = {
  'GET /webhooks': {
    summary: 'The webhooks of the rooms that the caller may read, newest first',
    query: TriggerPage,
    answer: z.object({ webhooks: z.array(Webhook), next: Id.nullable() }),
  },
  'POST /webhooks': {
    summary: "Add a webhook, which asks in the caller's name",
    body: NewTrigger,
    answer: KeyedWebhook,
  },
  'PATCH /webhooks/:id': {
    summary: 'Change, pause or resume a webhook, as its maker; an admin may only pause it',
    body: TriggerChanges,
    answer: Webhook,
  },
  'DELETE /webhooks/:id': { summary: 'Remove a webhook, as its maker or an admin', answer: z.object({}) },
  'POST /webhooks/:id/rotate': { summary: "Replace a webhook's secret, as its maker", answer: KeyedWebhook },
  'GET /webhooks/:id/deliveries': {
    summary: "A webhook's recent signed deliveries, newest first",
    answer: z.object({ deliveries: z.array(Firing) }),
  },
  'POST /hooks/:id': {
    summary: 'Deliver a payload to a webhook, signed as Standard Webhooks or GitHub do',
    callers: 'anyone',
    transfer: 'upload',
    answer: z.object({ turn: Id.nullable().describe('Null for a repeat or a ping.') }),
  },
} as const satisfies Record<string, Route>;
