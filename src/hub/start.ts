import type { Logger } from 'pino';
import type { HubAddress } from '../home/hub-http.ts';
import { type Home, makePrivateFolder } from '../home/paths.ts';
import { openDatabase } from './db/open.ts';
import type { Postgres } from './db/shared-key.ts';
import { startSweeping } from './db/sweep.ts';
import { transact } from './db/transact.ts';
import { heldLinks } from './devices/device-link.ts';
import { pairLocalDevice } from './devices/devices.ts';
import type { ListenOptions } from './http/listen-options.ts';
import { Listener } from './http/listener.ts';
import { createServer } from './http/server.ts';
import type { Hub } from './hub.ts';
import { Bus } from './live/bus.ts';
import { Notifier } from './notifications/notifier.ts';
import { databaseName, refuseSecondHub } from './operations/database-name.ts';
import { drain, type Grace } from './operations/drain.ts';
import { quietInOutages } from './operations/outage.ts';
import { serveMetrics } from './operations/scrape.ts';
import { Traffic } from './operations/traffic.ts';
import { loginUrlFor } from './people/credentials.ts';
import { ensureOwner } from './people/owner.ts';
import { Clock } from './schedules/clock.ts';
import { Indexer } from './search/indexer.ts';
import { watchTasks } from './tasks/watch.ts';
import { storeMetered } from './turns/settle.ts';
import { Meter } from './usage/meter.ts';

export interface HubOptions {
  home: Home;
  port: number;
  /** Plain HTTP on 127.0.0.1 unless given. */
  listen?: ListenOptions;
  /** SQLite in the home unless given. */
  postgres?: Postgres;
  /** Reads /metrics, and nothing else. */
  metricsToken?: string;
  webRoot: string;
  version: string;
  notice: string | null;
  log: Logger;
}

export interface RunningHub {
  /** Where people reach the hub. */
  url: string;
  /** How this computer's CLI and own device reach it. */
  local: Omit<HubAddress, 'token'>;
  /** Its public key's digest, if it serves a certificate of its own making. */
  pin: string | null;
  /** Its kind and place, with no password. */
  database: string;
  /** A fresh one-time sign-in link for the hub's owner. */
  loginUrl(): Promise<string>;
  /** Registers the device that runs in this process, or gives it a new token. */
  pairLocalDevice(label: string): Promise<HubAddress>;
  /** Comes before `close`, which by itself cuts off whatever is in flight. */
  drain(grace: Grace): Promise<void>;
  close(): Promise<void>;
}

export async function startHub(options: HubOptions): Promise<RunningHub> {
  const { home, port, webRoot, version, notice, postgres } = options;
  const log = postgres ? quietInOutages(options.log) : options.log;
  if (!postgres) refuseSecondHub(home);
  makePrivateFolder(home.hub);
  const listener = await Listener.prepare(options.listen ?? { host: '127.0.0.1', tls: { kind: 'none' } }, home, log);
  const { db, vault } = await openDatabase(home, postgres);
  const url = (): string => listener.url;
  const { pin } = listener;
  const hub: Hub = {
    db,
    bus: new Bus(),
    links: new Map(),
    intakes: new Map(),
    vault,
    clock: new Clock(() => hub),
    meter: new Meter((turns) => storeMetered(hub, turns), log),
    log,
    version,
    notice,
    url,
    pin,
  };
  const owner = await ensureOwner(db, home.ownerToken);
  const traffic = new Traffic();
  const app = await createServer(hub, webRoot, listener, traffic);
  serveMetrics(app, hub, traffic, options.metricsToken);
  app.decorate('listener', listener);
  try {
    if (postgres) hub.cluster = new (await import('./cluster/cluster.ts')).Cluster(hub, postgres.url);
    await hub.cluster?.join();
    await listener.open(app, port);
  } catch (error) {
    await hub.cluster?.close();
    await db.destroy();
    throw error;
  }
  const notifier = new Notifier(hub);
  const unwatchTasks = watchTasks(hub);
  const indexer = new Indexer(hub);
  hub.bus.on('schedules', () => hub.clock.wind()).emitHere('schedules');
  const stopSweeping = startSweeping(hub);

  return {
    url: url(),
    local: { url: listener.localUrl },
    pin,
    database: await databaseName(home, postgres),
    loginUrl: () => loginUrlFor(hub, owner),
    pairLocalDevice: async (label) => ({
      url: listener.localUrl,
      token: await transact(hub, (tx) => pairLocalDevice(tx.db, owner, label)),
    }),
    drain: (grace) => drain({ hub, app, listener, traffic }, grace),
    async close() {
      await stopSweeping();
      unwatchTasks();
      await hub.clock.close();
      await Promise.all([notifier.close(), indexer.close()]);
      const links = heldLinks(hub);
      await listener.discovery?.close();
      listener.close();
      await app.close();
      await Promise.all(links.map((link) => link.closed));
      await Promise.all([...hub.intakes.values()].map((intake) => intake.close()));
      await hub.meter.flush();
      await hub.cluster?.close();
      await db.destroy();
    },
  };
}
