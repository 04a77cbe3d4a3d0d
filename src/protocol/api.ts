import type * as z from 'zod';
import { AGENT_API } from './agents.ts';
import { AUDIT_API } from './audit.ts';
import { CONVERSATION_TOOL_API } from './conversation-tools.ts';
import { DECISION_API } from './decisions.ts';
import { DEVICE_API } from './devices.ts';
import { FILE_API } from './files.ts';
import { FORK_API } from './fork.ts';
import { FUEL_API } from './fuel.ts';
import { HISTORY_API } from './history.ts';
import { INBOX_API } from './inbox.ts';
import { JOB_API } from './jobs.ts';
import { NETWORK_API } from './network.ts';
import { NOTIFICATION_API } from './notifications.ts';
import { OPERATIONS_API } from './operations.ts';
import { OVERVIEW_API } from './overview.ts';
import { PEER_API } from './peers.ts';
import { PEOPLE_API } from './people.ts';
import { ROOM_API } from './rooms.ts';
import type { Route } from './route.ts';
import { SCHEDULE_API } from './schedules.ts';
import { SEARCH_API } from './search.ts';
import { SIGN_IN_API } from './sign-in.ts';
import { TASK_API } from './tasks.ts';
import { TERMINAL_API } from './terminals.ts';
import { TRANSFER_API } from './transfers.ts';
import { TURN_API } from './turns.ts';
import { USAGE_API } from './usage.ts';
import { WEBHOOK_API } from './webhooks.ts';

/** The HTTP API, under /api/v1. The hub's handlers, the clients' types and the OpenAPI document all come from here. */
export const API = {
  ...SIGN_IN_API,
  ...DEVICE_API,
  ...AGENT_API,
  ...TURN_API,
  ...INBOX_API,
  ...FUEL_API,
  ...USAGE_API,
  ...AUDIT_API,
  ...NOTIFICATION_API,
  ...JOB_API,
  ...TERMINAL_API,
  ...HISTORY_API,
  ...FORK_API,
  ...PEER_API,
  ...TRANSFER_API,
  ...NETWORK_API,
  ...TASK_API,
  ...OVERVIEW_API,
  ...SEARCH_API,
  ...WEBHOOK_API,
  ...SCHEDULE_API,
  ...DECISION_API,
  ...FILE_API,
  ...ROOM_API,
  ...PEOPLE_API,
  ...OPERATIONS_API,
  ...CONVERSATION_TOOL_API,
} as const satisfies Record<string, Route>;

export type Api = typeof API;
export type RouteKey = keyof Api;
export type AnswerOf<K extends RouteKey> = z.output<Api[K]['answer']>;
