import * as z from 'zod';
import { Id } from './agent.ts';
import type { Route } from './route.ts';
import { HUB_TOOLS, Said } from './tools.ts';

export const CONVERSATION_TOOL_API = {
  'POST /tools/read_messages': {
    summary: 'Hub tool: read the conversation',
    callers: 'turn',
    body: HUB_TOOLS.read_messages.input,
    answer: z.object({ messages: z.array(Said), more: z.boolean() }),
  },
  'POST /tools/post_message': {
    summary: 'Hub tool: post in the conversation',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.post_message.input,
    answer: z.object({ message: Id }),
  },
} as const satisfies Record<string, Route>;
