import type { FastifyInstance } from 'fastify';
import { API, type RouteKey } from '../../protocol/api.ts';
import { API_ROOT } from '../../protocol/client.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { parseInput } from '../../protocol/problems.ts';
import type { Route } from '../../protocol/route.ts';
import { agentRoutes } from '../agents/routes.ts';
import { attachmentRoutes } from '../attachments/routes.ts';
import { auditRoutes } from '../audit/routes.ts';
import { decisionRoutes } from '../decisions/routes.ts';
import { joinRoutes } from '../devices/join-routes.ts';
import { deviceRoutes } from '../devices/routes.ts';
import { fileRoutes } from '../files/routes.ts';
import { forkRoutes } from '../fork/routes.ts';
import { fuelRoutes } from '../fuel/routes.ts';
import { historyRoutes } from '../history/routes.ts';
import type { Hub } from '../hub.ts';
import { inboxRoutes } from '../inbox/routes.ts';
import { jobRoutes } from '../jobs/routes.ts';
import { jobTools } from '../jobs/tools.ts';
import { networkRoutes } from '../network/routes.ts';
import { notificationRoutes } from '../notifications/routes.ts';
import { operationsRoutes } from '../operations/routes.ts';
import { overviewRoutes } from '../overview/routes.ts';
import { peerRoutes } from '../peers/routes.ts';
import type { Caller } from '../people/access.ts';
import { peopleRoutes } from '../people/routes.ts';
import { roomRoutes } from '../rooms/routes.ts';
import { scheduleRoutes } from '../schedules/routes.ts';
import { searchRoutes } from '../search/routes.ts';
import { taskRoutes } from '../tasks/routes.ts';
import { terminalRoutes } from '../terminals/routes.ts';
import { toolRoutes } from '../tools/routes.ts';
import { transferRoutes } from '../transfers/routes.ts';
import { turnRoutes } from '../turns/routes.ts';
import { budgetRoutes } from '../usage/budget-routes.ts';
import { usageRoutes } from '../usage/routes.ts';
import { webhookRoutes } from '../webhooks/routes.ts';
import { authenticate } from './authenticate.ts';
import type { Handlers } from './handler.ts';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller | undefined;
  }
}

const UTF8 = new TextDecoder();

const HANDLERS: Handlers = {
  ...peopleRoutes,
  ...deviceRoutes,
  ...joinRoutes,
  ...agentRoutes,
  ...roomRoutes,
  ...attachmentRoutes,
  ...turnRoutes,
  ...inboxRoutes,
  ...fuelRoutes,
  ...usageRoutes,
  ...budgetRoutes,
  ...auditRoutes,
  ...notificationRoutes,
  ...toolRoutes,
  ...jobRoutes,
  ...jobTools,
  ...terminalRoutes,
  ...historyRoutes,
  ...forkRoutes,
  ...peerRoutes,
  ...transferRoutes,
  ...networkRoutes,
  ...taskRoutes,
  ...overviewRoutes,
  ...searchRoutes,
  ...webhookRoutes,
  ...scheduleRoutes,
  ...decisionRoutes,
  ...fileRoutes,
  ...operationsRoutes,
};

export function serveApi(app: FastifyInstance, hub: Hub): void {
  app.decorateRequest('caller');
  // The route says how to read a body, so `curl -d` needs no content type. The Origin check keeps forms out.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  for (const [key, route] of Object.entries<Route>(API)) {
    const [method = '', path] = key.split(' ');
    const handle = HANDLERS[key as RouteKey] as (context: unknown) => Promise<unknown>;
    app.route<{ Params: { id?: string }; Body: Buffer | undefined }>({
      method,
      url: API_ROOT + path,
      bodyLimit:
        route.transfer === 'upload' && route.callers !== 'anyone'
          ? Math.max(LIMITS.attachmentBytes, LIMITS.fileBytes)
          : LIMITS.bodyBytes,
      // Before the body is read, so that a stranger cannot make the hub hold one.
      async onRequest(request, reply) {
        reply.header('cache-control', 'no-store');
        if (route.callers !== 'anyone') request.caller = await authenticate(hub, request, route.callers);
      },
      handler(request, reply) {
        const bytes = request.body ?? Buffer.alloc(0);
        const query = route.query && parseInput(route.query, request.query, 'the query');
        const body = route.body ? parseInput(route.body, parseJson(bytes), 'the body') : bytes;
        return handle({ hub, caller: request.caller, id: request.params.id, query, body, request, reply });
      },
    });
  }

  app.get(`${API_ROOT}/openapi.json`, async (request) => {
    await authenticate(hub, request);
    return (await import('./openapi.ts')).describeApi(hub.version);
  });
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(UTF8.decode(bytes) || '{}');
  } catch (error) {
    throw new Failure('invalid_request', `The body is not JSON (${messageOf(error)}). Send a JSON object.`);
  }
}
