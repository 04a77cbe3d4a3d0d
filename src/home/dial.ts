import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { codeOf } from '../protocol/failure.ts';
import { bareHost, checkHubUrl } from './hub-url.ts';
import { cannotConnect, cannotShakeHands, Unreachable, untrusted, wrongKey } from './network-causes.ts';
import { pinOf } from './pin.ts';
import { proxyFor } from './proxy-setting.ts';

const PATIENCE_MS = 10_000;
const UNKNOWN_AUTHORITY = /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;

/** A connection that a token may be written to: on loopback, or to the pinned key, or to a trusted certificate. */
export async function dial({ url: text, pin }: { url: string; pin?: string }, signal?: AbortSignal): Promise<Socket> {
  const url = new URL(checkHubUrl(text));
  if (url.protocol === 'http:') return reach(url, signal);
  const socket = await (pin ? shakeHands(url, signal) : shakeHandsTrusting(url, signal));
  if (pin ? keyOf(socket) === pin : socket.authorized) return socket;
  socket.destroy();
  throw pin ? wrongKey(url) : untrusted(url, String(socket.authorizationError));
}

/** The pin of whatever answers at a URL, for a person to confirm. Null if it needs none. */
export async function fetchPin(text: string): Promise<string | null> {
  const url = new URL(checkHubUrl(text));
  if (url.protocol === 'http:') return null;
  const socket = await shakeHandsTrusting(url);
  const pin = keyOf(socket);
  socket.destroy();
  if (socket.authorized) return null;
  // An authority's certificate gets a new key when it is renewed, so a pin on it would not last.
  const cause = String(socket.authorizationError);
  if (!pin || cause !== 'DEPTH_ZERO_SELF_SIGNED_CERT') throw untrusted(url, cause);
  return pin;
}

function keyOf(socket: TLSSocket): string | undefined {
  const certificate = socket.getPeerX509Certificate();
  return certificate && pinOf(certificate);
}

/** The extra authorities get a second handshake: adding them to Node's own would parse all of those each time. */
async function shakeHandsTrusting(url: URL, signal?: AbortSignal): Promise<TLSSocket> {
  const socket = await shakeHands(url, signal);
  const files = [process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE].flatMap((path) => path || []);
  if (files.length === 0 || !UNKNOWN_AUTHORITY.test(String(socket.authorizationError))) return socket;
  socket.destroy();
  return shakeHands(url, signal, files.flatMap(readAuthorities));
}

function readAuthorities(path: string): string[] {
  try {
    return [readFileSync(path, 'utf8')];
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw new Unreachable('certificate', `${path} cannot be read (${codeOf(error)}). Name a PEM file of authorities.`);
  }
}

/** Leaves it to the caller to judge the certificate. */
async function shakeHands(url: URL, signal?: AbortSignal, ca?: string[]): Promise<TLSSocket> {
  const tls = await import('node:tls');
  const host = bareHost(url.hostname);
  const options = { host, servername: isIP(host) ? undefined : host, ca, rejectUnauthorized: false };
  const socket = tls.connect({ ...options, socket: await reach(url, signal) });
  return ready(socket, 'secureConnect', signal).catch((error) => {
    throw cannotShakeHands(url, error);
  });
}

async function reach(url: URL, signal?: AbortSignal): Promise<Socket> {
  const host = bareHost(url.hostname);
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const proxy = await proxyFor(url);
  if (proxy) return (await import('./proxy-tunnel.ts')).tunnel(proxy, `${url.hostname}:${port}`, PATIENCE_MS, signal);
  return ready(connect({ host, port, noDelay: true }), 'connect', signal).catch((error) => {
    throw cannotConnect(url, error);
  });
}

async function ready<S extends Socket>(socket: S, event: string, signal?: AbortSignal): Promise<S> {
  const timer = setTimeout(() => socket.destroy(new Error('timed out')), PATIENCE_MS);
  // An error may come before the socket's next owner listens for one.
  socket.on('error', () => {});
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
