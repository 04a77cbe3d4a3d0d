import * as z from 'zod';
import { Handle, Id } from './agent.ts';
import { LIMITS } from './limits.ts';
import { PASSWORD_CHARS } from './roles.ts';
import type { Route } from './route.ts';
import { Named, Workspace } from './views.ts';

const Empty = z.object({});
const workspace = z.string().max(200).optional();
const Role = Workspace.shape.role;
const Code = z.string().max(200).describe('What follows the # of the link.');
const Name = z
  .string()
  .trim()
  .min(1)
  .max(64)
  // Persian and emoji need the two joiners.
  .regex(/^([^\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|\u200c|\u200d)*$/u, 'has a control character');
const Guess = z.string().max(PASSWORD_CHARS.max);
const Password = Guess.min(PASSWORD_CHARS.min, `must have at least ${PASSWORD_CHARS.min} characters`);
const SignIn = z.strictObject({ username: z.string().max(200), password: Guess });
const Link = z.object({ url: z.string().describe('Shown once, and good once.'), expiresAt: z.int() });

export const Profile = Named.extend({ username: z.string(), hasPassword: z.boolean() });
export type Profile = z.infer<typeof Profile>;

export const Member = Named.extend({ username: z.string(), role: Role, joinedAt: z.int() });
export type Member = z.infer<typeof Member>;

const Invitation = z.object({ id: Id, role: Role, by: Named, createdAt: z.int(), expiresAt: z.int() });

const Session = Named.extend({ kind: z.enum(['session', 'cli']), current: z.boolean(), createdAt: z.int() });

export const PEOPLE_API = {
  'POST /session/password': {
    summary: 'Trade a username and a password for a session cookie',
    callers: 'anyone',
    body: SignIn,
    answer: Empty,
  },
  'POST /logins': {
    summary: 'Trade a username and a password for the token of a command line',
    callers: 'anyone',
    body: SignIn.extend({ name: Name.describe('Of the computer.') }),
    answer: z.object({ token: z.string() }),
  },
  'GET /sessions': {
    summary: 'The browsers and command lines where the caller is signed in',
    answer: z.object({ sessions: z.array(Session) }),
  },
  'DELETE /sessions/:id': { summary: 'Sign one of them out', answer: Empty },
  'GET /profile': { summary: "The caller's account", answer: Profile },
  'PATCH /profile': {
    summary: "Change the caller's username or display name",
    body: z.strictObject({ username: Handle, name: Name }).partial(),
    answer: Profile,
  },
  'PUT /password': {
    summary: "Set the caller's password, and end their other sessions",
    body: z.strictObject({ current: Guess.optional(), password: Password }),
    answer: Empty,
  },

  'POST /workspaces': {
    summary: 'Add a workspace, as its owner',
    body: z.strictObject({ name: Name }),
    answer: Workspace,
  },
  'PATCH /workspaces/:id': {
    summary: 'Rename a workspace; for admins',
    body: z.strictObject({ name: Name }),
    answer: Workspace,
  },
  'POST /workspaces/:id/leave': { summary: 'Leave a workspace, unless as its last owner', answer: Empty },

  'GET /members': {
    summary: "A workspace's members, by username",
    query: z.object({
      workspace,
      after: Handle.optional().describe('The `next` of the previous page.'),
      limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageItems).default(LIMITS.pageItems),
    }),
    answer: z.object({ members: z.array(Member), next: z.string().nullable() }),
  },
  'PATCH /members/:id': {
    summary: 'Change the role of the member with this id or username; for admins',
    body: z.strictObject({ role: Role, workspace }),
    answer: Member,
  },
  'DELETE /members/:id': {
    summary: 'Remove a member, with their turns and the agents on their devices; for admins',
    query: z.object({ workspace }),
    answer: Empty,
  },
  'POST /members/:id/reset': {
    summary: 'Make a link that sets a new password; for an admin who outranks the person in all their workspaces',
    body: z.strictObject({ workspace }),
    answer: Link,
  },
  'POST /resets/preview': {
    summary: 'Whose password a reset link would set',
    callers: 'anyone',
    body: z.strictObject({ code: Code }),
    answer: z.object({ username: z.string() }),
  },
  'POST /resets': {
    summary: "Use a reset link: ends the person's sessions and tokens, unpairs their devices, and signs in",
    callers: 'anyone',
    body: z.strictObject({ code: Code, password: Password }),
    answer: Empty,
  },

  'GET /invitations': {
    summary: "A workspace's open invitations; for admins",
    query: z.object({ workspace }),
    answer: z.object({ invitations: z.array(Invitation) }),
  },
  'POST /invitations': {
    summary: 'Make an invitation link; for admins',
    body: z.strictObject({ role: Role.default('member'), days: z.int().min(1).max(30).default(7), workspace }),
    answer: Link.extend({ id: Id }),
  },
  'DELETE /invitations/:id': { summary: 'Revoke an invitation; for admins', answer: Empty },
  'POST /invitations/preview': {
    summary: 'What an invitation link is for',
    callers: 'anyone',
    body: z.strictObject({ code: Code }),
    answer: z.object({ workspace: Named, role: Role, by: z.string() }),
  },
  'POST /invitations/accept': {
    summary: "Accept an invitation with the caller's account",
    body: z.strictObject({ code: Code }),
    answer: z.object({ workspace: Id }),
  },
  'POST /accounts': {
    summary: 'Accept an invitation with a new account, and get a session cookie',
    callers: 'anyone',
    body: z.strictObject({ code: Code, username: Handle, name: Name, password: Password }),
    answer: z.object({ person: Id, workspace: Id }),
  },
} as const satisfies Record<string, Route>;
