import * as z from 'zod';
import { Id } from './agent.ts';
import { limit, Ref, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { AuditEntry } from './views.ts';

export const AUDIT_API = {
  'GET /audit': {
    summary: 'Who asked, what was decided and by whom, newest first',
    query: z.object({
      workspace,
      agent: Ref.optional(),
      action: AuditEntry.shape.action.optional(),
      before: Id.optional().describe('The `next` of the previous page.'),
      limit,
    }),
    answer: z.object({ entries: z.array(AuditEntry), next: Id.nullable() }),
  },
} as const satisfies Record<string, Route>;
