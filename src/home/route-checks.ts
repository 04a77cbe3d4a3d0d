import { isIP } from 'node:net';
import {
  type Check,
  checked,
  clockChecks,
  failed,
  type Greeting,
  PROBE_PATH,
  passed,
  readGreeting,
} from '../protocol/checks.ts';
import { failureOf } from '../protocol/client.ts';
import { messageOf } from '../protocol/failure.ts';
import { dial } from './dial.ts';
import { readAnswer, requestHub } from './hub-http.ts';
import { openHubSocket, type SocketRequest } from './hub-socket.ts';
import { bareHost } from './hub-url.ts';
import { type Step, Unreachable } from './network-causes.ts';
import { proxyFor } from './proxy-setting.ts';

const PATIENCE_MS = 15_000;
const STEP_NAMES = { name: 'DNS', connection: 'TCP', proxy: 'Proxy', certificate: 'TLS' };
const BUFFERED =
  'The proxy in front of the hub buffers event streams, so replies come only when they are over. Turn its response buffering off.';

interface Route {
  url: string;
  pin?: string;
}

interface Extras {
  /** The way must lead to this very hub. */
  instance?: string;
  /** A device's request for its link. Its token is sent only once every step before has passed. */
  link?: SocketRequest;
}

export async function greet({ url, pin }: Route): Promise<Greeting> {
  const request = { method: 'GET', path: PROBE_PATH, headers: { accept: 'text/event-stream' } };
  const response = await requestHub({ url, pin, token: '' }, request, AbortSignal.timeout(PATIENCE_MS));
  if (response.statusCode === 200) return readGreeting(url, response.setEncoding('utf8'));
  const { status, text } = await readAnswer(response);
  if (status < 502 || status > 504) throw failureOf(status, text);
  throw new Unreachable(
    'proxy',
    `The proxy at ${url} cannot reach the hub (HTTP ${status}). Start the hub, and check the address that the proxy passes requests to.`,
  );
}

/** The way to a hub, step by step, as far as the first that bars it. Never rejects. */
export async function routeChecks(route: Route, { instance, link }: Extras = {}): Promise<Check[]> {
  const checks = await connectionChecks(route);
  if (checks.some(({ ok }) => !ok)) return checks;
  let greeting: Greeting;
  try {
    greeting = await greet(route);
    if (instance && greeting.instance !== instance)
      throw new Error(`Another hub answers at ${route.url}. Point that name and its proxy at this one.`);
  } catch (error) {
    const name = error instanceof Unreachable && error.step === 'proxy' ? 'Proxy' : 'Hub';
    return [...checks, failed(name, messageOf(error))];
  }
  const opens = (request: SocketRequest, detail: string) => () =>
    openHubSocket(route, request, (socket) => socket.terminate()).then(() => detail);
  const upgrade = await checked('Upgrade', opens({ path: PROBE_PATH }, 'WebSockets get through'));
  checks.push(passed('Hub', `answers at ${route.url}`), upgrade);
  if (link && upgrade.ok) checks.push(await checked('Token', opens(link, 'the hub takes this device')));
  // A device reads no event streams, so only the hub's own doctor judges them.
  if (instance)
    checks.push(greeting.buffered ? failed('Event streams', BUFFERED) : passed('Event streams', 'not buffered'));
  return [...checks, ...clockChecks(greeting)];
}

/** It dials as the link does. The step at which that fails tells which ones passed. */
async function connectionChecks(route: Route): Promise<Check[]> {
  const plan = await planOf(route);
  const passes = plan.map(([step, detail]) => passed(STEP_NAMES[step], detail));
  try {
    (await dial(route)).destroy();
    return passes;
  } catch (error) {
    const step = error instanceof Unreachable ? error.step : null;
    const reached = plan.findIndex(([planned]) => planned === step);
    return [...passes.slice(0, Math.max(reached, 0)), failed(step ? STEP_NAMES[step] : 'URL', messageOf(error))];
  }
}

async function planOf({ url: text, pin }: Route): Promise<[Step, string][]> {
  if (!URL.canParse(text)) return [];
  const url = new URL(text);
  const tls = url.protocol === 'http:' ? 'not needed on loopback' : pin ? `key ${pin}` : 'a trusted certificate';
  const way: [Step, string][] = (await proxyFor(url))
    ? [['proxy', `HTTPS_PROXY looks up ${url.host} and connects to it`]]
    : [
        ['name', isIP(bareHost(url.hostname)) ? 'not needed for an address' : `${url.hostname} has an address`],
        ['connection', `${url.host} takes the connection`],
      ];
  return [...way, ['certificate', tls]];
}
