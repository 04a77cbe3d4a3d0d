import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { urlChecks } from '../src/cli/doctor/url-checks.ts';
import { linkRequest } from '../src/device/link.ts';
import { routeChecks } from '../src/home/route-checks.ts';
import { newToken } from '../src/home/tokens.ts';
import type { Check } from '../src/protocol/checks.ts';
import { startTestHub } from './kit/hub.ts';
import { listeningHub } from './kit/network-hub.ts';
import { freePort, serve, startConnectProxy } from './kit/network-proxies.ts';
import { addPerson } from './kit/people.ts';

const steps = async (checks: Promise<Check[]>) =>
  (await checks).map(({ name, ok, detail }) => (ok ? name : `${name}! ${detail}`)).join(', ');

test('the check names the step that fails, after those that passed', async () => {
  const hub = await listeningHub({ tls: { kind: 'own' } });
  const route = { url: hub.url, pin: hub.pin ?? undefined };
  const withToken = (token: string) => steps(routeChecks(route, { link: linkRequest({ ...route, token }) }));
  expect(await withToken((await hub.pairLocalDevice('desk')).token)).toBe('DNS, TCP, TLS, Hub, Upgrade, Token, Clock');
  expect(await withToken(newToken('device'))).toMatch(/Upgrade, Token! .*gangway pair.*, Clock$/);
  expect(await urlChecks(hub.url)).toContainEqual(
    expect.objectContaining({ name: 'TLS', ok: true, detail: expect.stringContaining(`${hub.pin}. Not confirmed`) }),
  );
  expect(await steps(urlChecks(hub.url, 'another'))).toMatch(/^DNS, TCP, TLS! .*pinned/);
  expect(await steps(urlChecks(`https://127.0.0.1:${await freePort()}`))).toMatch(/^DNS, TCP! .*refuses/);

  const answering = async (status: number, body: string) =>
    `http://127.0.0.1:${await serve(createServer((_, response) => response.writeHead(status).end(body)))}`;
  const page = await answering(200, 'Welcome');
  expect(await steps(urlChecks(page))).toMatch(/TLS, Hub! .*not a Gangway hub/);
  expect(await steps(urlChecks(page.replace('http', 'https')))).toMatch(/^DNS, TCP, TLS! .*no TLS/);
  const cutting = await serve(createServer().on('connection', (socket) => socket.once('data', () => socket.destroy())));
  expect(await steps(urlChecks(`https://127.0.0.1:${cutting}`))).toMatch(/^DNS, TCP, TLS! /);
  expect(await steps(urlChecks(await answering(502, '')))).toMatch(/TLS, Proxy! .*cannot reach the hub/);
  const late = await answering(
    200,
    `data: ${JSON.stringify({ instance: 'a', pin: null, now: Date.now() - 36e5 })}\n\n`,
  );
  expect(await steps(urlChecks(late))).toMatch(/Hub, Upgrade! .*Upgrade and Connection.*Clock! .*60 min ahead/);

  onTestFinished(() => void vi.unstubAllEnvs());
  const proxy = await startConnectProxy(cutting);
  vi.stubEnv('https_proxy', proxy.url.replace('ann', 'bob')).stubEnv('no_proxy', '127.0.0.1');
  expect(await steps(urlChecks('https://hub.test'))).toMatch(/^Proxy! .*407.*credentials/);
});

test('devices show their round trip and an odd version, and a silent one does not hide the others', async () => {
  const hub = await startTestHub();
  onTestFinished(() => hub.close());
  const [desk, silent] = [await hub.addDevice('desk'), await hub.addDevice('silent')];
  desk.report({ version: '0.0.0' });
  await expect.poll(async () => JSON.stringify(await hub.call('GET /devices', {}))).toContain('"0.0.0"');
  silent.socket.removeAllListeners('message');
  const { devices } = await hub.call('GET /network/devices', {});
  expect(Object.fromEntries(devices.map((device) => [device.label, device]))).toMatchObject({
    laptop: { online: false, roundTripMs: null, versionDiffers: false },
    desk: { online: true, roundTripMs: expect.any(Number), versionDiffers: false },
    silent: { online: true, roundTripMs: null, versionDiffers: true },
  });

  await expect(hub.call('POST /network/discovery', {})).rejects.toThrow(/loopback only/);
  const member = await addPerson(hub, 'Ann');
  await member.call('POST /workspaces', { body: { name: 'Hers' } });
  await expect(member.call('POST /network/discovery', {})).rejects.toMatchObject({ code: 'forbidden' });
});
