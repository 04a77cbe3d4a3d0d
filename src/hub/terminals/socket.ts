import type { FastifyInstance } from 'fastify';
import { API_ROOT } from '../../protocol/client.ts';
import { Failure } from '../../protocol/failure.ts';
import { keepAlive } from '../../protocol/heartbeat.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { parseInput } from '../../protocol/problems.ts';
import { Attach } from '../../protocol/terminals.ts';
import { authenticate } from '../http/authenticate.ts';
import type { Hub } from '../hub.ts';
import { type PersonCaller, watchAccess } from '../people/access.ts';
import { ownLink } from './routes.ts';

/** The hub only passes a terminal's frames on. It neither reads nor stores them. */
export function serveTerminals(app: FastifyInstance, hub: Hub): void {
  app.get(
    `${API_ROOT}/terminal`,
    {
      websocket: true,
      async onRequest(request) {
        request.caller = await authenticate(hub, request);
        const link = await ownLink(
          hub,
          request.caller as PersonCaller,
          parseInput(Attach, request.query, 'the query').device,
        );
        if (link.viewers >= LIMITS.terminalViewers)
          throw new Failure('too_many', 'Too many terminals of this device are on screen. Close some.');
      },
    },
    (socket, request) => {
      const attach = Attach.parse(request.query);
      const link = hub.links.get(attach.device);
      if (!link) return socket.terminate();
      keepAlive(socket);
      socket.on(
        'close',
        watchAccess(hub, request.caller as PersonCaller, () => socket.terminate()),
      );
      link.join(socket, JSON.stringify(attach));
    },
  );
}
