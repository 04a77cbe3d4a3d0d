import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodePairing, encodePairing } from '../../src/home/pairing-string.ts';
import { type Home, homeAt } from '../../src/home/paths.ts';
import { startNginx } from './nginx.ts';
import { type StackOptions, startScratch } from './stack.ts';
import { apiClient } from './stack-api.ts';
import { end, firstLine, type Running, type RunOptions } from './stack-process.ts';

export interface PairOptions extends StackOptions {
  /** Gives the URL by which the device reaches the hub, such as that of a fault proxy. */
  via?(hubUrl: string): Promise<string>;
  /** The device's config.json. */
  config?: object;
  /** Leaves the device unregistered and not running. */
  unpaired?: boolean;
  /** Runs the hub as so many processes on this PostgreSQL database, behind nginx. */
  replicas?: { count: number; databaseUrl: string };
}

export type Pair = Awaited<ReturnType<typeof startPair>>;

/** The built `gangway hub` and `gangway start`, each in a process and a home of its own. The device is "laptop". */
export async function startPair({ via, config, unpaired, replicas, ...options }: PairOptions = {}) {
  const scratch = await startScratch(options);
  const hubHome = homeAt(join(scratch.folder(), 'hub'));
  const database = replicas && { GANGWAY_DATABASE_URL: replicas.databaseUrl };
  const hubCli = (args: string[], extra: Partial<RunOptions> = {}, home: Home = hubHome) =>
    scratch.cli(args, { ...extra, env: { ...extra.env, ...database, GANGWAY_HOME: home.root } });

  function role(launch: (port: string, extra: Partial<RunOptions>) => Running, keepPort: boolean) {
    let running: Running;
    const self = {
      pid: 0,
      url: '',
      loginUrl: '',
      output: () => running,
      end: (signal?: NodeJS.Signals) => end(running, signal),
      async start(extra: Partial<RunOptions> = {}) {
        running = launch(keepPort && self.url ? new URL(self.url).port : '0', extra);
        Object.assign(self, JSON.parse(await firstLine(running)));
      },
    };
    return self;
  }
  const hubAt = (home: Home) => role((port, extra) => hubCli(['hub', '--port', port, '--json'], extra, home), true);
  const hub = hubAt(hubHome);
  const hubs = [hub];
  while (hubs.length < (replicas?.count ?? 1)) hubs.push(hubAt(homeAt(join(scratch.folder(), 'hub'))));
  const device = role((port, extra) => scratch.cli(['start', '--port', port, '--json'], extra), false);

  let nginx: Awaited<ReturnType<typeof startNginx>> | undefined;
  async function close(): Promise<void> {
    await scratch.close();
    await nginx?.close();
  }

  try {
    await Promise.all(hubs.map((one) => one.start()));
    if (replicas) nginx = await startNginx(hubs.map(({ url }) => url));
    const { url } = nginx ?? hub;
    const token = readFileSync(hubHome.ownerToken, 'utf8');
    const api = apiClient(url, token);
    if (!unpaired) {
      const invitation = decodePairing((await api.call('POST /devices', { body: { label: 'laptop' } })).pairing);
      const paired = await scratch.cli(['pair'], {
        stdin: encodePairing({ ...invitation, url: (await via?.(url)) ?? url }),
      });
      if (paired.code !== 0) throw new Error(paired.stderr);
      if (config) writeFileSync(scratch.home.config, JSON.stringify(config));
      await device.start();
    }
    return { ...scratch, ...api, url, loginUrl: hub.loginUrl, token, hub, hubs, device, hubHome, hubCli, close };
  } catch (error) {
    await close();
    throw error;
  }
}
