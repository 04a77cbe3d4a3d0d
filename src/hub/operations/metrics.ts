import { setTimeout as sleep } from 'node:timers/promises';
import client, { type Registry } from 'prom-client';
import { FinalStatus, TurnStatus } from '../../protocol/events.ts';
import { heldLinks } from '../devices/device-link.ts';
import type { Hub } from '../hub.ts';
import { type Count, census } from './census.ts';
import type { Traffic } from './traffic.ts';

const COUNT_MS = 5_000;
const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30];
const STATUSES = { open: TurnStatus.exclude(FinalStatus.options).options, ended: FinalStatus.options };

/** No label holds a name or an id. Those called `gangway_hub_` are of the whole hub, and the same on each replica. */
export function measure(hub: Hub, traffic: Traffic, startedAt: number): Registry {
  const register = new client.Registry();
  const registers = [register];
  client.collectDefaultMetrics({ register });

  const count = census(hub.db, startedAt);
  let counting: Promise<Count | undefined> | undefined;
  /** Undefined without the database, which is when the other metrics are needed most. */
  function counted(): Promise<Count | undefined> {
    counting ??= count()
      .catch((err) => void hub.log.error({ err }, 'could not count turns'))
      .finally(() => {
        counting = undefined;
      });
    return Promise.race([counting, sleep(COUNT_MS, undefined, { ref: false })]);
  }

  function gauge(name: string, help: string, read: () => number | Promise<number>): void {
    new client.Gauge({
      ...{ name: `gangway_${name}`, help, registers },
      async collect() {
        this.set(await read());
      },
    });
  }

  function byStatus(Kind: typeof client.Gauge | typeof client.Counter, which: keyof Count, name: string, help: string) {
    const metric = new Kind({ name: `gangway_${name}`, help, registers, labelNames: ['status'], collect });
    async function collect(): Promise<void> {
      const rows = (await counted())?.[which];
      metric.reset();
      if (!rows) return;
      for (const status of STATUSES[which]) metric.inc({ status }, 0);
      for (const { status, turns } of rows) metric.inc({ status }, turns);
    }
  }

  async function queue(): Promise<{ turns: number; oldest: number }> {
    const open = (await counted())?.open;
    if (!open) return { turns: Number.NaN, oldest: Number.NaN };
    return open.find(({ status }) => status === 'queued') ?? { turns: 0, oldest: Number.POSITIVE_INFINITY };
  }

  gauge('links', 'Devices connected to this replica.', () => heldLinks(hub).length);
  gauge('requests_in_flight', 'HTTP requests that this replica has open.', () => traffic.open.size);
  gauge('database_up', '1 if the database answers this replica.', async () => ((await counted()) ? 1 : 0));
  gauge('hub_replicas', 'Running replicas.', () => hub.cluster?.replicas ?? 1);
  gauge('hub_queue_depth', 'Turns that no device has claimed.', async () => (await queue()).turns);
  gauge('hub_queue_age_seconds', 'The wait of the oldest of them.', async () => {
    const { oldest } = await queue();
    return Math.max(0, Date.now() - oldest) / 1000;
  });
  byStatus(client.Gauge, 'open', 'hub_turns', 'Turns that have not ended.');
  byStatus(client.Counter, 'ended', 'hub_turns_ended_total', 'Turns that have ended since this replica started.');

  const latency = new client.Histogram({
    name: 'gangway_http_request_duration_seconds',
    help: 'From the arrival of a request to the end of its answer.',
    labelNames: ['method', 'route', 'status'],
    buckets: BUCKETS,
    registers,
  });
  traffic.observe = (method, route, status, seconds) => latency.observe({ method, route, status }, seconds);
  return register;
}
