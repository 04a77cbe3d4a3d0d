import cookie from '@fastify/cookie';
import files from '@fastify/static';
import websocket from '@fastify/websocket';
import fastify, { type FastifyInstance } from 'fastify';
import helmet from 'helmet';
import { API_ROOT } from '../../protocol/client.ts';
import { Failure } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import { serveLink } from '../devices/link-route.ts';
import { serveGateway } from '../fuel/gateway.ts';
import type { Hub } from '../hub.ts';
import { serveLiveFeed } from '../live/feed.ts';
import { serveHealth } from '../operations/health.ts';
import type { Traffic } from '../operations/traffic.ts';
import { serveTerminals } from '../terminals/socket.ts';
import { serveApi } from './api.ts';
import { checkAddress } from './check-address.ts';
import { sendError } from './errors.ts';
import type { Listener } from './listener.ts';
import { serveProbe } from './probe.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Only for a route that takes no cookie, and tells a stranger nothing. */
    anyHost?: boolean;
  }
}

const HSTS_SECONDS = 180 * 24 * 60 * 60;

export async function createServer(
  hub: Hub,
  webRoot: string,
  listener: Listener,
  traffic: Traffic,
): Promise<FastifyInstance> {
  // Zod does the parsing. Without these, Fastify would load its own two schema compilers.
  const unused = (): never => {
    throw new Error('Routes take their schemas from the API table.');
  };
  const app = fastify({
    forceCloseConnections: true,
    ...(listener.certificate && { https: listener.certificate.pem }),
    // Only the nearest hop: what a client itself puts in X-Forwarded-For comes before what the proxy adds.
    trustProxy: listener.proxied && ((_address, hop) => hop === 0),
    requestTimeout: 300_000,
    schemaController: { compilersFactory: { buildValidator: unused, buildSerializer: unused } },
    frameworkErrors: (error, request, reply) => sendError(hub, error, request, reply),
  });
  app.setErrorHandler((error: Error, request, reply) => sendError(hub, error, request, reply));

  await app.register(websocket, {
    options: { maxPayload: LIMITS.frameBytes },
    preClose() {
      for (const socket of app.websocketServer.clients) socket.terminate();
      app.websocketServer.close();
    },
  });
  // Not through its Fastify plugin, which builds the middleware again for each request.
  const secure = helmet({
    strictTransportSecurity: false,
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        styleSrc: ["'self'", "'unsafe-inline'"],
        imgSrc: ["'self'", 'blob:', 'data:'],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
    },
  });
  await app.register(cookie);
  app.decorateRequest('overTls', false);
  app.addHook('onRequest', async (request, reply) => {
    secure(request.raw, reply.raw, () => {});
    traffic.add(request, reply.raw);
    if (request.routeOptions.config.anyHost) return;
    const { overTls, trusted } = checkAddress(listener, request.raw);
    request.overTls = overTls;
    if (trusted) reply.raw.setHeader('strict-transport-security', `max-age=${HSTS_SECONDS}`);
  });

  serveApi(app, hub);
  serveLiveFeed(app, hub);
  serveLink(app, hub);
  serveTerminals(app, hub);
  serveProbe(app, hub);
  serveHealth(app, hub, traffic);
  await app.register((scope) => serveGateway(scope, hub));

  await app.register(files, { root: webRoot, serve: false, preCompressed: true });
  app.get<{ Params: { '*': string } }>('/*', (request, reply) => {
    const path = request.params['*'];
    if (path.startsWith('api/')) return reply.callNotFound();
    if (path.startsWith('assets/')) return reply.sendFile(path, { maxAge: '1y', immutable: true });
    return reply.sendFile(/^[\w-]+\.\w+$/.test(path) ? path : 'index.html');
  });
  app.setNotFoundHandler((request) => {
    const call = `${request.method} ${clip(request.url.split('?')[0] ?? '', 200)}`;
    throw new Failure('not_found', `There is no ${call}. ${API_ROOT}/openapi.json lists the calls.`);
  });
  return app;
}
