import * as z from 'zod';
import { Answer } from './events.ts';
import type { Route } from './route.ts';
import { InboxItem } from './views.ts';

export const INBOX_API = {
  'GET /inbox': {
    summary: 'The open approvals and questions that wait for the caller',
    answer: z.object({ items: z.array(InboxItem) }),
  },
  'GET /inbox/:id': { summary: 'An approval or a question, open or settled', answer: InboxItem },
  'POST /inbox/:id/answer': { summary: 'Answer; 409 once settled', body: Answer, answer: InboxItem },
} as const satisfies Record<string, Route>;
