import * as z from 'zod';
import { Id } from './agent.ts';
import type { TurnEvent } from './events.ts';

/** "epoch.sequence": how far a viewer has read a turn. It is also the id of a server-sent event. */
export const Cursor = z.string().regex(/^\d{1,9}\.\d{1,15}$/, 'is not the id of an event of this turn');

/** What a browser sends on the live feed, the WebSocket at /api/v1/live. */
export const LiveRequest = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('follow'), turn: Id, cursor: Cursor.optional() }),
  z.strictObject({ type: z.literal('unfollow'), turn: Id }),
  z.strictObject({ type: z.literal('ping') }),
]);
export type LiveRequest = z.infer<typeof LiveRequest>;

/** Names what to fetch again. A `message` is new, edited, or its turn has changed status. One with a `room` reaches only those who may read it. */
export type Change =
  | { what: 'devices' | 'agents' | 'rooms' | 'fuel' | 'usage' }
  | { what: 'history' | 'peers' | 'transfers' }
  | { what: 'members' | 'files' | 'decisions' | 'schedules' | 'webhooks' | 'job-limits'; room?: string }
  | { what: 'jobs' | 'tasks'; room: string }
  | { what: 'conversation'; room: string; conversation: string }
  | { what: 'inbox'; item: string }
  | { what: 'message'; room: string; conversation: string; message: string };

/** An event, and the cursor after it. The hub's own events (`wait`, `end`) have none. */
export interface Delivery {
  cursor?: string;
  event: TurnEvent;
}

/** `ready` comes first: from then on no change is missed, so fetch again what is shown, and follow from the cursors. */
export type LiveFrame =
  | { type: 'ready' }
  | { type: 'pong' }
  | { type: 'changed'; change: Change }
  | { type: 'events'; turn: string; deliveries: Delivery[] }
  | { type: 'error'; turn?: string; code: string; message: string };
