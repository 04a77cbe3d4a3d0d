import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Check } from '../src/protocol/checks.ts';
import { freePort, startBufferingProxy, startConnectProxy } from './kit/network-proxies.ts';
import { type Scratch, startScratch } from './kit/stack.ts';
import { end, firstLine, run } from './kit/stack-process.ts';

async function computer(env?: NodeJS.ProcessEnv): Promise<Scratch> {
  const scratch = await startScratch({ env });
  onTestFinished(() => scratch.close());
  return scratch;
}

async function doctor(scratch: Scratch, env: NodeJS.ProcessEnv = {}, ...args: string[]) {
  const { checks }: { checks: Check[] } = JSON.parse(
    (await scratch.cli(['doctor', '--json', ...args], { env })).stdout,
  );
  return Object.fromEntries(checks.map(({ name, ok, detail }) => [name, ok || detail]));
}

/** Caddy with the manual's Caddyfile, as `hub.test` on loopback. Returns its port and the file of its authority. */
async function startCaddy(folder: string, hubPort: number) {
  const port = await freePort();
  const manual = readFileSync(join(import.meta.dirname, '../docs/hub.md'), 'utf8');
  const site = /```caddyfile\n([^`]+)```/.exec(manual)?.[1] ?? '';
  const settings = [
    'admin off',
    'local_certs',
    'skip_install_trust',
    'auto_https disable_redirects',
    'default_bind 127.0.0.1',
    `https_port ${port}`,
  ];
  const local = site.replace('gangway.example.com', 'hub.test').replace('7470', String(hubPort));
  writeFileSync(join(folder, 'Caddyfile'), `{\n${settings.join('\n')}\n}\n${local}`);
  const caddy = run(['caddy', 'run'], { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } });
  onTestFinished(() => end(caddy, 'SIGKILL'));
  await expect.poll(() => caddy.stderr()).toMatch(/certificate obtained successfully/);
  return { port, ca: join(folder, '.local/share/caddy/pki/authorities/local/root.crt') };
}

test('a turn runs on a device that reaches its hub through a proxy and Caddy', async () => {
  const [server, port] = [await computer(), await freePort()];
  const [caddy] = await Promise.all([
    startCaddy(server.folder(), port),
    firstLine(server.cli(['hub', '--port', String(port), '--public-url', 'https://hub.test'])),
  ]);
  const proxy = await startConnectProxy(caddy.port);
  const network = { HTTPS_PROXY: proxy.url, NO_PROXY: '127.0.0.1', NODE_EXTRA_CA_CERTS: caddy.ca };
  const passed = { Proxy: true, TLS: true, Hub: true, Upgrade: true, Clock: true };
  expect(await doctor(server, network)).toEqual({ Home: true, Database: true, ...passed, 'Event streams': true });

  const laptop = await computer({ ...network, GANGWAY_DASHBOARD: 'off', GANGWAY_NO_OPEN: '1' });
  const { pairing } = JSON.parse((await server.cli(['device', 'add', 'laptop', '--json'])).stdout);
  expect(await laptop.cli(['pair'], { stdin: pairing })).toMatchObject({ code: 0 });
  expect(await doctor(laptop)).toMatchObject({ ...passed, Token: true, Link: true });
  await firstLine(laptop.cli(['start']));
  await expect.poll(async () => (await laptop.cli(['status'])).stdout).toMatch(/connected/);
  expect(await doctor(server, {}, '--device', 'laptop')).toEqual({ ...passed, Token: true });
  expect((await server.cli(['doctor', '--devices'])).stdout).toMatch(/laptop .* online +[\d.]+ ms +[\d.]+\n/);
  expect(await server.cli(['agent', 'add', 'guide', '--device', 'laptop'])).toMatchObject({ code: 0 });
  laptop.model.script('Hello?', [{ text: 'Ahoy.' }]);
  expect(await server.cli(['ask', 'guide', 'Hello?'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Ahoy'),
  });
});

test('doctor names a proxy that refuses upgrades and buffers event streams', async () => {
  const [server, port] = [await computer(), await freePort()];
  await firstLine(server.cli(['hub', '--port', String(port), '--public-url', await startBufferingProxy(port)]));
  expect(await doctor(server)).toMatchObject({
    Hub: true,
    Upgrade: expect.stringMatching(/proxy.*Upgrade/),
    'Event streams': expect.stringMatching(/proxy.*buffers/),
  });
});
