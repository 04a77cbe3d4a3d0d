import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { decodePairing } from '../../src/home/pairing-string.ts';
import { homeAt } from '../../src/home/paths.ts';
import { newToken } from '../../src/home/tokens.ts';
import { startHub } from '../../src/hub/start.ts';
import { borrowDatabase } from './database.ts';
import { connectDevice } from './simulated-device.ts';
import { type ApiClient, apiClient } from './stack-api.ts';

export type TestHub = Awaited<ReturnType<typeof startTestHub>>;

/** A real hub in this process, for devices that a test plays itself. In the `postgres` project it is on PostgreSQL. */
export async function startTestHub({ databaseUrl, webRoot }: { databaseUrl?: string; webRoot?: string } = {}) {
  const borrowed = databaseUrl ? undefined : await borrowDatabase();
  databaseUrl ??= borrowed?.url;
  const postgres = databaseUrl ? { url: databaseUrl } : undefined;
  const home = homeAt(mkdtempSync(join(tmpdir(), 'gangway-hub-')));
  const log = pino({ level: process.env.TEST_LOG ?? 'silent' });
  const start = (port: number) =>
    startHub({ home, port, postgres, webRoot: webRoot ?? home.root, version: '0.0.0', notice: null, log });
  let running = await start(0);
  const { url } = running;
  const token = readFileSync(home.ownerToken, 'utf8');
  const pairing = await running.pairLocalDevice('laptop');
  const api: ApiClient = apiClient(url, token);
  return {
    ...api,
    url,
    token,
    home,
    databaseUrl,
    pairing,
    loginUrl: () => running.loginUrl(),
    connect: (slots = 4) => connectDevice(pairing, slots),
    /** Registers, pairs and connects one more device. */
    async addDevice(label: string, slots = 4, as = api) {
      const { code } = decodePairing((await as.call('POST /devices', { body: { label } })).pairing);
      return connectDevice({ url, token: newToken('device'), code }, slots);
    },
    async restart() {
      await running.close();
      running = await start(Number(new URL(url).port));
    },
    async close() {
      await running.close();
      await borrowed?.drop();
      rmSync(home.root, { recursive: true, force: true });
    },
  };
}
