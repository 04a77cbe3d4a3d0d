import { setTimeout as sleep } from 'node:timers/promises';
import { version } from '../../../package.json';
import { requireDashboard } from '../../device/dashboard/switch.ts';
import { openLog } from '../../home/log.ts';
import type { Home } from '../../home/paths.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import type { Lane } from '../../protocol/lanes.ts';
import { claimHome } from '../claim-home.ts';
import type { ProcessStatus } from '../control/messages.ts';
import { whenNpmEnds } from '../npm-parent.ts';
import { printError } from '../output.ts';
import { graceOf } from './grace.ts';
import { takeHubSecrets } from './hub-secrets.ts';
import { type Parts, type Plan, startParts, WEB_ROOT } from './parts.ts';
import { handOn } from './successor.ts';

export interface Ready {
  /** The hub's, or else the dashboard's. */
  url: string | null;
  pid: number;
  loginUrl?: string;
}

/** Tells the next process which free port the dashboard had, so that an open page finds it again. */
const KEPT_PORT = 'GANGWAY_KEPT_PORT';
/** Less than a control request's first try, after which it is sent again. */
const REFUSAL_MS = 700;
const CLOSE_MS = 20_000;
/** For a person who is waiting at a terminal. */
const BRIEF_GRACE = { delayMs: 0, graceMs: 3_000 };
/** A device is ready without its hub, but a script would rather find it linked. */
const LINK_MS = 1_000;

/** Runs the plan's roles in this process, which ends on a signal, `gangway stop` or `gangway restart`. */
export async function run(home: Home, plan: Plan): Promise<Ready> {
  const { roles, daemon } = plan;
  const startedAt = Date.now();
  let dashboard: Promise<{ url: string; close(): Promise<void> }> | undefined;
  let ending = false;
  /** A stop wins over a restart that is under way. */
  const stopped = new AbortController();

  /** A second signal ends the draining. */
  const hurry = new AbortController();
  const fullGrace = roles.includes('hub') ? graceOf(process.env) : undefined;
  const secrets = takeHubSecrets(process.env);

  const release = await claimHome(home, roles, {
    status,
    reload: async () => (await running).device?.reload() ?? null,
    restart: async (now) => restart(!!now).then(() => null),
    dashboard: async (port) => (await openDashboard(await running, port)).url,
    lanes,
    changeLanes: async (change = {}) => (await (await running).device?.changeLanes(change)) ?? null,
    stop: async () => setImmediate(end, 'gangway stop') && null,
  });
  const { log, path } = openLog(home, roles.length > 1 ? 'gangway.log' : `${roles[0]}.log`);
  process.on('uncaughtExceptionMonitor', (err) => log.fatal({ err }, 'crashed'));
  const running = startParts(home, plan, secrets, log);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => (stopped.signal.aborted ? hurry.abort() : end(signal)));
  if (process.env.GANGWAY_SUPERVISED) process.on('disconnect', () => end('its parent ended'));
  else if (!daemon) whenNpmEnds('start', () => end('npm ended'));

  async function status(): Promise<ProcessStatus> {
    const { hub, device } = await running;
    return {
      ...{ pid: process.pid, version, node: process.versions.node, startedAt, daemon, log: path },
      service: !!process.env.GANGWAY_SERVICE,
      hub: hub ? { url: hub.url, local: hub.local, pin: hub.pin, database: hub.database } : null,
      device: device?.status() ?? null,
      dashboard: (await dashboard?.catch(() => undefined))?.url ?? null,
    };
  }

  async function lanes(again?: boolean): Promise<Lane[]> {
    const { device } = await running;
    if (!device) return [];
    const all = KNOWN_HARNESSES.length + Object.keys(device.config().acp).length;
    if (again || device.status().lanes.length < all) await device.probe();
    return device.status().lanes;
  }

  function openDashboard({ device }: Parts, port: number | undefined): NonNullable<typeof dashboard> {
    if (!device) throw new Failure('dashboard_off', 'Only a device has a dashboard.');
    requireDashboard(home, device.config(), process.env);
    const actions = {
      stop: () => void end('the dashboard'),
      restart: () => void restart(false).catch((err) => log.error({ err }, 'not restarted')),
    };
    dashboard ??= import('../../device/dashboard/serve.ts')
      .then(({ serveDashboard }) =>
        serveDashboard({
          home,
          port: port ?? device.config().dashboardPort,
          webRoot: WEB_ROOT,
          version,
          logPath: path,
          device,
          ...actions,
        }),
      )
      .catch((error) => {
        dashboard = undefined;
        throw error;
      });
    return dashboard;
  }

  /** Rejects, and goes on running, if it could not start with its config or its repository. */
  async function restart(now: boolean): Promise<void> {
    const { device } = await running;
    device?.reload();
    // Here, since `gangway restart` waits without limit only for a process that answers.
    const preparing = plan.prepare();
    await Promise.race([preparing, sleep(REFUSAL_MS)]);
    void preparing
      .catch((err) => log.error({ err }, 'could not prepare the next start'))
      .then(() => (now ? sleep(0) : device?.drain()))
      .then(() => end('restart', true));
  }

  async function end(cause: string, again = false): Promise<void> {
    if (!again) stopped.abort();
    if (ending) return;
    ending = true;
    const grace = (cause === 'SIGTERM' && fullGrace) || BRIEF_GRACE;
    const withinMs = CLOSE_MS + grace.delayMs + grace.graceMs;
    const deadline = setTimeout(
      () => exitWith(`Gangway did not close within ${withinMs / 1000} s. See ${home.logs}.`),
      withinMs,
    );
    try {
      const { hub, device } = await running;
      const page = await dashboard?.catch(() => undefined);
      log.info({ cause }, 'stopping');
      await Promise.all([device?.close(), page?.close()]);
      await hub?.drain({ ...grace, hurry: hurry.signal });
      await hub?.close();
      log.info('stopped');
      clearTimeout(deadline);
      if (stopped.signal.aborted) process.exit(0);
      release();
      if (hub) Object.assign(process.env, secrets);
      const port = plan.port || (hub && new URL(plan.listen?.publicUrl ? hub.local.url : hub.url).port);
      if (page && plan.port === 0) process.env[KEPT_PORT] = new URL(page.url).port;
      process.exit(
        await handOn(home, [...plan.args, ...(port ? ['--port', String(port)] : [])], daemon, stopped.signal),
      );
    } catch (err) {
      log.error({ err }, again ? 'could not start again' : 'could not stop cleanly');
      exitWith(messageOf(err));
    }
  }

  const parts = await running;
  const { hub, device } = parts;
  if (device) {
    // Under `up` the port asked for is the hub's. A dashboard on another port is better than no device.
    const asked = hub && plan.port !== 0 ? undefined : plan.port;
    const open = async (port: number | undefined): Promise<unknown> => openDashboard(parts, port);
    await open(Number(process.env[KEPT_PORT]) || asked).catch((error) => {
      if (codeOf(error) === 'dashboard_off') return;
      if (asked) throw error;
      log.warn({ cause: messageOf(error) }, 'the dashboard takes a free port');
      return open(0);
    });
  }
  if (device) await (hub ? device.linked : Promise.race([device.linked, sleep(LINK_MS)]));
  const url = hub?.url ?? (await status()).dashboard;
  log.info({ url, version }, 'ready');
  // A service's output goes to the system's log, and a replica's most likely to a container's.
  const logged =
    process.env.GANGWAY_SERVICE || (secrets.GANGWAY_DATABASE_URL && !daemon && !plan.args.includes('--json'));
  return { url, pid: process.pid, loginUrl: logged ? undefined : await hub?.loginUrl() };
}

function exitWith(message: string): never {
  printError(message);
  process.exit(1);
}
