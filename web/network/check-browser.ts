import {
  type Check,
  checked,
  clockChecks,
  failed,
  type Greeting,
  PROBE_PATH,
  passed,
  readGreeting,
} from '../../src/protocol/checks.ts';
import { failureOf } from '../../src/protocol/client.ts';
import { Failure } from '../../src/protocol/failure.ts';
import { call } from '../hub/call.ts';

const PATIENCE_MS = 15_000;
/** A browser does not tell a page which of them failed. */
const CONNECTION = 'DNS, TCP, TLS';

/** This browser's own way to the hub. Never rejects. */
export async function checkBrowser(): Promise<Check[]> {
  const connection = passed(CONNECTION, `${location.host} takes the connection`);
  let greeting: Greeting;
  try {
    const response = await fetch(PROBE_PATH, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok || !response.body) throw failureOf(response.status, await response.text());
    greeting = await readGreeting(location.origin, textOf(response.body));
  } catch (error) {
    if (error instanceof Failure) return [connection, failed('Hub', error.message)];
    return [failed(CONNECTION, `The hub does not answer. \`gangway doctor --url ${location.origin}\` names the step.`)];
  }
  return [
    connection,
    passed('Hub', `answers at ${location.origin}`),
    await checked('Upgrade', upgrade),
    await checked('Token', async () => `signed in as ${(await call('GET /me', {})).person.name}`),
    ...clockChecks(greeting),
  ];
}

async function* textOf(body: ReadableStream<Uint8Array>): AsyncIterable<string> {
  const reader = body.getReader();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read())
      yield new TextDecoder().decode(read.value);
  } finally {
    await reader.cancel();
  }
}

function upgrade(): Promise<string> {
  const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + PROBE_PATH);
  const timer = setTimeout(() => socket.close(), PATIENCE_MS);
  const refused = 'WebSockets do not get through. Have the proxy pass on the Upgrade and Connection headers.';
  return new Promise<string>((resolve, reject) => {
    socket.onopen = () => resolve('WebSockets get through');
    socket.onclose = () => reject(new Error(refused));
  }).finally(() => clearTimeout(timer));
}
