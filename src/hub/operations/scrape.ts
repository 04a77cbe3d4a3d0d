import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Registry } from 'prom-client';
import { isSameSecret } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { authenticate, bearerOf } from '../http/authenticate.ts';
import type { Hub } from '../hub.ts';
import { hubOwner } from '../people/profiles.ts';
import type { Traffic } from './traffic.ts';

/** Prometheus calls a replica by its address. That is safe with any Host, since no cookie will do. */
export function serveMetrics(app: FastifyInstance, hub: Hub, traffic: Traffic, scrapeToken?: string): void {
  const startedAt = Date.now();
  let registry: Promise<Registry> | undefined;

  async function admit(request: FastifyRequest): Promise<void> {
    const token = bearerOf(request);
    const mend = `Send GANGWAY_METRICS_TOKEN, or a token of the hub's owner, as "Authorization: Bearer".`;
    if (!token) throw new Failure('unauthenticated', `Metrics need a token. ${mend}`);
    if (scrapeToken && isSameSecret(token, scrapeToken)) return;
    if ((await authenticate(hub, request)).person !== (await hubOwner(hub.db))?.id)
      throw new Failure('forbidden', `That token may not read metrics. ${mend}`);
  }

  app.get('/metrics', { config: { anyHost: true }, onRequest: admit }, async (_request, reply) => {
    registry ??= import('./metrics.ts').then(({ measure }) => measure(hub, traffic, startedAt));
    const ready = await registry;
    return reply
      .header('cache-control', 'no-store')
      .type(ready.contentType)
      .send(await ready.metrics());
  });
}
