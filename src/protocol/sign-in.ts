import * as z from 'zod';
import { Empty } from './request-fields.ts';
import type { Route } from './route.ts';
import { ApiToken, Me } from './views.ts';

export const SIGN_IN_API = {
  'POST /session': {
    summary: 'Trade the code of a sign-in link for a session cookie',
    callers: 'anyone',
    body: z.strictObject({ code: z.string().max(200) }),
    answer: Empty,
  },
  'DELETE /session': { summary: 'Sign out', answer: Empty },
  'POST /login-links': { summary: 'Make a one-time sign-in link', answer: z.object({ loginUrl: z.string() }) },
  'GET /me': { summary: 'The caller, their workspaces and this hub', answer: Me },
  'GET /tokens': { summary: "The caller's API tokens", answer: z.object({ tokens: z.array(ApiToken) }) },
  'POST /tokens': {
    summary: 'Make a personal API token, shown once',
    body: z.strictObject({ name: z.string().trim().min(1).max(100).default('API token') }),
    answer: ApiToken.extend({ token: z.string() }),
  },
  'DELETE /tokens/:id': { summary: 'Revoke an API token', answer: Empty },
} as const satisfies Record<string, Route>;
