import { digest } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { recordOfPerson } from '../audit/record.ts';
import type { Db } from '../db/tables.ts';
import { storable, transact } from '../db/transact.ts';
import { sessionCookie } from '../http/authenticate.ts';
import type { Handlers } from '../http/handler.ts';
import { found } from './access.ts';
import { issue, loginUrlFor, refuseApiToken, revoke } from './credentials.ts';
import { withPassword } from './guesses.ts';
import { isSession, sessionsOf, signInBrowser, startSession } from './sessions.ts';

const MAX_TOKENS = 100;

export const sessionRoutes = {
  async 'POST /session'({ hub, body, request, reply }) {
    await transact(hub, async (tx) => {
      const link = await tx.db
        .deleteFrom('credentials')
        .where('hash', '=', digest(body.code))
        .where('kind', '=', 'link')
        .where('expiresAt', '>', Date.now())
        .returning('person')
        .executeTakeFirst();
      if (!link) {
        throw new Failure(
          'link_expired',
          'This sign-in link has been used or has expired. Run `gangway open` for a new one.',
        );
      }
      await signInBrowser(tx, link.person, { request, reply });
    });
    return {};
  },

  async 'POST /session/password'({ hub, body, request, reply }) {
    await withPassword(hub, { ...body, ip: request.ip }, (tx, person) => signInBrowser(tx, person, { request, reply }));
    return {};
  },

  'POST /logins'({ hub, body, request }) {
    return withPassword(hub, { ...body, ip: request.ip }, async (tx, person) => {
      await recordOfPerson(tx.db, person, {
        action: 'token',
        outcome: 'added',
        subject: `Command line on ${body.name}`,
      });
      return { token: await startSession(tx, person, 'cli', body.name) };
    });
  },

  async 'DELETE /session'({ hub, caller, request, reply }) {
    await transact(hub, (tx) =>
      revoke(tx, caller.person, (each) => isSession(each) && each.id === caller.credential.id),
    );
    const { name, options } = sessionCookie(request);
    reply.clearCookie(name, options);
    return {};
  },

  async 'GET /sessions'({ hub, caller }) {
    const sessions = await sessionsOf(hub.db, caller.person);
    return { sessions: sessions.map((each) => ({ ...each, current: each.id === caller.credential.id })) };
  },

  async 'DELETE /sessions/:id'({ hub, caller, id }) {
    const [ended] = await transact(hub, (tx) => revoke(tx, caller.person, (each) => isSession(each) && each.id === id));
    found(ended, 'session', id);
    return {};
  },

  async 'POST /login-links'({ hub, caller }) {
    refuseApiToken(caller);
    return { loginUrl: await loginUrlFor(hub, caller.person) };
  },

  async 'GET /tokens'({ hub, caller }) {
    return { tokens: await tokensOf(hub.db, caller.person) };
  },

  async 'POST /tokens'({ hub, caller, body }) {
    refuseApiToken(caller);
    return transact(hub, async ({ db }) => {
      if ((await tokensOf(db, caller.person)).length >= MAX_TOKENS) {
        throw new Failure('too_many', `You have ${MAX_TOKENS} API tokens, which is the limit. Revoke one.`);
      }
      await recordOfPerson(db, caller.person, { action: 'token', outcome: 'added', subject: body.name });
      return issue(db, caller.person, 'api', storable(body.name));
    });
  },

  async 'DELETE /tokens/:id'({ hub, caller, id }) {
    await transact(hub, async (tx) => {
      const [ended] = await revoke(tx, caller.person, (each) => each.kind === 'api' && each.id === id);
      const subject = found(ended, 'token', id).name;
      await recordOfPerson(tx.db, caller.person, { action: 'token', outcome: 'removed', subject });
    });
    return {};
  },
} satisfies Partial<Handlers>;

function tokensOf(db: Db, person: string) {
  return db
    .selectFrom('credentials')
    .select(['id', 'name', 'createdAt'])
    .where('person', '=', person)
    .where('kind', '=', 'api')
    .orderBy('createdAt')
    .orderBy('id')
    .execute();
}
