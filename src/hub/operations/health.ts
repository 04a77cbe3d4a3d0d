import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { sql } from 'kysely';
import type { Hub } from '../hub.ts';
import type { Traffic } from './traffic.ts';

const ANSWER_MS = 2_000;

/** For balancers and supervisors, which have no token and call a replica by its address. So they tell nothing. */
export function serveHealth(app: FastifyInstance, hub: Hub, traffic: Traffic): void {
  /** Shared, so that strangers cannot fill the pool. */
  let asking: Promise<boolean> | undefined;
  function databaseAnswers(): Promise<boolean> {
    asking ??= sql`select 1`
      .execute(hub.db)
      .then(Boolean, () => false)
      .finally(() => {
        asking = undefined;
      });
    return Promise.race([asking, sleep(ANSWER_MS, false, { ref: false })]);
  }

  const options = { config: { anyHost: true } };
  app.get('/healthz', options, (_request, reply) => reply.header('cache-control', 'no-store').send('ok\n'));
  app.get('/readyz', options, async (_request, reply) => {
    const ready = !traffic.draining && hub.cluster?.ready !== false && (await databaseAnswers());
    reply.header('cache-control', 'no-store').code(ready ? 200 : 503);
    return ready ? 'ok\n' : 'not ready\n';
  });
}
