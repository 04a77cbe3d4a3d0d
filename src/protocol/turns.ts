import * as z from 'zod';
import { Id } from './agent.ts';
import { TurnEvent } from './events.ts';
import { attachments, Empty, grants, Ref, Text, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { Attachment, Turn } from './views.ts';

const Asked = z.object({ turn: Id, conversation: Id });

export const TURN_API = {
  'POST /attachments': {
    summary: 'Upload a file, as application/octet-stream, to attach to a message',
    query: z.object({ name: z.string().trim().min(1).max(255), workspace }),
    transfer: 'upload',
    answer: Attachment,
  },
  'GET /attachments/:id': {
    summary: 'Download an attachment',
    callers: 'person or turn',
    transfer: 'download',
    answer: z.unknown(),
  },

  'POST /ask': {
    summary: 'Ask an agent',
    idempotent: true,
    body: z.strictObject({
      agent: Ref,
      text: Text,
      conversation: Id.optional(),
      room: Ref.optional().describe(
        'The id or name of the room for a new conversation. Defaults to the oldest public one.',
      ),
      workspace,
      attachments,
      grants,
    }),
    answer: Asked,
  },
  'GET /turns/:id': { summary: 'A turn', answer: Turn },
  'GET /turns/:id/events': {
    summary: "A turn's events as server-sent events, from the start or from Last-Event-ID; `end` is the last",
    transfer: 'events',
    answer: TurnEvent,
  },
  'POST /turns/:id/stop': { summary: 'Stop a turn; one that has ended stays as it is', answer: Empty },
  'POST /turns/:id/retry': { summary: 'Ask again what an ended turn was asked', idempotent: true, answer: Asked },
} as const satisfies Record<string, Route>;
