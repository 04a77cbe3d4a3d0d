import { randomUUID } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import { PROBE_PATH } from '../../protocol/checks.ts';
import type { Hub } from '../hub.ts';

const HOLD_MS = 2_000;

/**
 * What `gangway doctor` tries the way to a hub with: a WebSocket, or a stream of two events with a pause between,
 * which only a buffering proxy delivers together. It takes no token, because none may go down a way not yet tried.
 */
export function serveProbe(app: FastifyInstance, hub: Hub): void {
  const instance = randomUUID();
  app.route({
    method: 'GET',
    url: PROBE_PATH,
    wsHandler: (socket) => socket.terminate(),
    handler(_request, reply) {
      const response = reply.hijack().raw;
      response.writeHead(200, {
        'content-type': 'text/event-stream; charset=utf-8',
        'cache-control': 'no-store, no-transform',
        'x-accel-buffering': 'no',
      });
      response.write(`data: ${JSON.stringify({ instance, pin: hub.pin, now: Date.now() })}\n\n`);
      const timer = setTimeout(() => response.end('event: end\ndata: {}\n\n'), HOLD_MS);
      response.on('close', () => clearTimeout(timer));
    },
  });
}
