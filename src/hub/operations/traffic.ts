import type { ServerResponse } from 'node:http';
import type { FastifyRequest } from 'fastify';

/** The HTTP requests in flight. WebSockets are not among them. */
export class Traffic {
  /** Each with the pattern of its route. */
  readonly open = new Map<ServerResponse, string>();
  draining = false;
  /** Set by the first scrape. */
  observe?: (method: string, route: string, status: number, seconds: number) => void;

  add(request: FastifyRequest, response: ServerResponse): void {
    if (request.ws || response.destroyed) return;
    const route = request.routeOptions.url ?? 'none';
    const began = performance.now();
    if (this.draining) response.setHeader('connection', 'close');
    this.open.set(response, route);
    response.on('close', () => {
      this.open.delete(response);
      this.observe?.(request.method, route, response.statusCode, (performance.now() - began) / 1000);
    });
  }
}
