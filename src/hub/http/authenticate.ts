import { unescape as decode } from 'node:querystring';
import type { CookieSerializeOptions } from '@fastify/cookie';
import type { FastifyRequest } from 'fastify';
import { API_ROOT, WORKSPACE_HEADER } from '../../protocol/client.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Route } from '../../protocol/route.ts';
import type { Hub } from '../hub.ts';
import type { Caller } from '../people/access.ts';
import { callerWith } from '../people/credentials.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** The client's own connection is encrypted, whether it ends here or at a proxy. */
    overTls: boolean;
  }
}

export function sessionCookie(request: FastifyRequest): { name: string; options: CookieSerializeOptions } {
  // Browsers share cookies between the ports of a host, so two hubs on one computer need different names.
  return {
    name: `gangway-${request.port ?? ''}`,
    options: { httpOnly: true, secure: request.overTls, sameSite: 'strict', path: API_ROOT },
  };
}

export function bearerOf(request: FastifyRequest): string | undefined {
  return /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

export async function authenticate(
  hub: Hub,
  request: FastifyRequest,
  callers: Exclude<Route['callers'], 'anyone'> | 'person' = 'person',
): Promise<Caller> {
  const token = bearerOf(request) ?? request.cookies[sessionCookie(request).name];
  const caller = token ? await callerWith(hub.db, token) : undefined;
  if (!caller) {
    throw new Failure(
      'unauthenticated',
      `${token ? 'That token is unknown, expired or revoked' : 'Not signed in'}. Run \`gangway open\` or \`gangway login\` to sign in, or \`gangway token create\` for a token to send as "Authorization: Bearer".`,
    );
  }
  if (!callers.includes(caller.kind)) {
    throw new Failure('forbidden', `This call takes the token of a ${callers}, not of a ${caller.kind}.`);
  }
  // Percent-encoded, as a header cannot hold every name.
  const workspace = request.headers[WORKSPACE_HEADER];
  return caller.kind === 'person' && workspace ? { ...caller, workspace: decode(String(workspace)) } : caller;
}
