import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { version } from '../../../package.json';
import type { Pairing } from '../../device/link.ts';
import type { RunningDevice } from '../../device/running-device.ts';
import type { DeviceOptions } from '../../device/start.ts';
import type { Home } from '../../home/paths.ts';
import type { Role } from '../../home/run-file.ts';
import { isOutage, quietInOutages } from '../../hub/operations/outage.ts';
import type { HubOptions, RunningHub } from '../../hub/start.ts';
import { Failure } from '../../protocol/failure.ts';
import { postgresOf } from '../database-flag.ts';
import { metricsTokenOf } from './hub-secrets.ts';

export const WEB_ROOT = join(import.meta.dirname, 'web');

export interface Plan {
  roles: readonly Role[];
  /** The hub's port if there is a hub, else the dashboard's. */
  port: number | undefined;
  listen?: HubOptions['listen'];
  harnesses?: DeviceOptions['harnesses'];
  /** The command line that starts it again, but for the port. */
  args: string[];
  daemon: boolean;
  /** What each start does first. It may take long, and does nothing the second time. */
  prepare(): Promise<void>;
}

export interface Parts {
  hub?: RunningHub;
  device?: RunningDevice;
}

/** Loads and starts only the roles of the plan. */
export async function startParts(home: Home, plan: Plan, secrets: NodeJS.ProcessEnv, log: Logger): Promise<Parts> {
  const { env } = process;
  const hub = plan.roles.includes('hub')
    ? await (await import('../../hub/start.ts')).startHub({
        home,
        port: plan.port ?? 0,
        listen: plan.listen,
        postgres: postgresOf(secrets),
        metricsToken: metricsTokenOf(secrets),
        webRoot: WEB_ROOT,
        version,
        notice: env.GANGWAY_NOTICE || null,
        log: log.child({ role: 'hub' }),
      })
    : undefined;
  if (hub && postgresOf(secrets)) outliveOutages(log);
  if (!plan.roles.includes('device')) return { hub };
  try {
    const pairing = hub ? await hub.pairLocalDevice(hostname()) : await pairingOf(home);
    const { startDevice } = await import('../../device/start.ts');
    return {
      hub,
      device: await startDevice({
        home,
        pairing,
        version,
        env,
        log: log.child({ role: 'device' }),
        ownHub: !!hub,
        harnesses: plan.harnesses,
      }),
    };
  } catch (error) {
    await hub?.close();
    throw error;
  }
}

/** Work that nobody awaits may lose the database too. A replica catches up from the tables once that is back. */
function outliveOutages(log: Logger): void {
  const quiet = quietInOutages(log);
  process.on('unhandledRejection', (err) => {
    if (!isOutage(err)) throw err;
    quiet.error({ err }, 'background work failed');
  });
}

async function pairingOf(home: Home): Promise<Pairing> {
  const pairing = (await import('../../device/pairing.ts')).readPairing(home);
  if (pairing) return pairing;
  throw new Failure(
    'not_paired',
    'This computer is not paired with a hub. Run `gangway pair` or `gangway join --url URL`; or `gangway up` for a hub of its own.',
  );
}
