import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodePairing, encodePairing } from '../../src/home/pairing-string.ts';
import { homeAt } from '../../src/home/paths.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { startPair } from './pair.ts';
import { end, firstLine, gangwayCommand, type Running, run } from './stack-process.ts';

/** Going over `ulimit -f` also raises a signal, as a full disk does not. */
const SURVIVE_LIMIT = 'data:text/javascript,process.on("SIGXFSZ",()=>{})';

export type TransferRig = Awaited<ReturnType<typeof startTransferRig>>;

/** A hub and two devices, in three processes. "laptop" allows its whole HOME; "desktop" links through `proxy` if asked. */
export async function startTransferRig({ proxied = false } = {}) {
  const pair = await startPair({ config: { dashboard: false, ceiling: { folders: ['~/'] } } });
  const proxy = await startFaultProxy(pair.url);
  const user = pair.folder();
  const home = homeAt(join(user, '.gangway'));
  const env = { ...pair.env, HOME: user, GANGWAY_HOME: home.root };
  let running: Running | undefined;

  const desktop = {
    pid: 0,
    received: join(home.root, 'received'),
    end: async (signal?: NodeJS.Signals) => running && end(running, signal),
    /** `fileBlocks` is a limit on the size of its files, which to it is much like a full disk. */
    async start(transfers: object = {}, fileBlocks: number | 'unlimited' = 'unlimited') {
      writeFileSync(home.config, JSON.stringify({ dashboard: false, transfers }));
      const limited = ['/bin/sh', '-c', `ulimit -f ${fileBlocks}; exec "$@"`, 'sh'];
      const [node, gangway] = gangwayCommand();
      running = run([...limited, node, '--import', SURVIVE_LIMIT, gangway, 'start', '--json'], { env, cwd: user });
      desktop.pid = JSON.parse(await firstLine(running)).pid;
    },
  };
  async function close(): Promise<void> {
    await desktop.end();
    await proxy.close();
    await pair.close();
  }

  try {
    const invitation = decodePairing((await pair.call('POST /devices', { body: { label: 'desktop' } })).pairing);
    const stdin = encodePairing({ ...invitation, url: proxied ? proxy.url : pair.url });
    await pair.cli(['pair'], { env, stdin });
    await desktop.start();
  } catch (error) {
    await close();
    throw error;
  }
  const folder = join(realpathSync(join(pair.home.root, '..')), 'project');
  mkdirSync(folder);

  async function ended(id: string) {
    for (;;) {
      const transfer = await pair.call('GET /transfers/:id', { id, query: { wait: 'end' } });
      if (transfer.endedAt) return transfer;
    }
  }
  return {
    ...pair,
    proxy,
    desktop,
    close,
    ended,
    /** Writes a file on the laptop, and gives its path. */
    file(name: string, content: string | Buffer): string {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
    send: (path: string, idempotencyKey?: string) =>
      pair.call('POST /transfers', { body: { from: 'laptop', to: 'desktop', path }, idempotencyKey }),
  };
}
