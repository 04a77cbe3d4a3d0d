import { randomBytes } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import Bonjour from 'bonjour-service';
import { Failure, messageOf } from '../protocol/failure.ts';
import type { FoundHub } from '../protocol/network.ts';
import { checkHubUrl, isLoopback } from './hub-url.ts';

const TYPE = 'gangway';
const LISTEN_MS = 750;
const MAX_HUBS = 20;
/** On one interface, the malformed among them. */
const MAX_HEARD = 200;
const MAX_URL_CHARS = 200;

/** This computer's IPv4 addresses on its networks. */
export function networkAddresses(): string[] {
  const all = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return all.filter(({ family, internal }) => family === 'IPv4' && !internal).map(({ address }) => address);
}

/** One for each interface: left alone, the library sends on the default route only. */
function openOn(address: string, failed: (error: Error) => void): Bonjour {
  const options = { interface: address, bind: '0.0.0.0' } as ConstructorParameters<typeof Bonjour>[0];
  const bonjour = new Bonjour(options, failed);
  // Its callback does not hear of a port that cannot be bound, which would end the process.
  (bonjour as unknown as { server: { mdns: EventEmitter } }).server.mdns.on('error', failed);
  return bonjour;
}

const destroy = (bonjour: Bonjour) => new Promise((resolve) => bonjour.destroy(resolve));

/** Announces a hub's URL on the network of one address, until the returned function is called. */
export function announceHub(address: string, port: number, url: string, failed: (error: Error) => void) {
  const bonjour = openOn(address, failed);
  // Not the computer's name, which is often its owner's.
  const name = `gangway-${randomBytes(4).toString('hex')}`;
  const service = bonjour.publish({ name, host: `${name}.local`, type: TYPE, port, txt: { url }, disableIPv6: true });
  // It would tell this network the computer's addresses on all the others.
  const records = service.records().filter(({ type, data }) => type !== 'A' || data === address);
  service.records = () => records;
  return async (): Promise<void> => {
    await new Promise((resolve) => bonjour.unpublishAll(resolve));
    await destroy(bonjour);
  };
}

/** What claims to be a hub on the networks of these addresses. Anyone there can make the claim. */
export async function findHubs(addresses: string[]): Promise<FoundHub[]> {
  const found = new Map<string, FoundHub>();
  let failure: Error | undefined;
  async function lookOn(address: string): Promise<void> {
    const bonjour = openOn(address, (error) => {
      failure = error;
    });
    let heard = 0;
    const browser = bonjour.find({ type: TYPE }, ({ txt, referer }) => {
      if (++heard >= MAX_HEARD) browser.stop();
      const url = claimedUrl(txt?.url);
      if (url && referer && !found.has(url) && found.size < MAX_HUBS) found.set(url, { url, from: referer.address });
    });
    await sleep(LISTEN_MS);
    // Multicast gets lost, above all on Wi-Fi.
    browser.update();
    await sleep(LISTEN_MS);
    await destroy(bonjour);
  }
  await Promise.all(addresses.map(lookOn));
  if (failure && found.size === 0) {
    throw new Failure(
      'conflict',
      `UDP port 5353 cannot be used to look for hubs (${messageOf(failure)}). Get the URL from \`gangway status\` on the hub's computer.`,
    );
  }
  return [...found.values()].sort((one, other) => one.url.localeCompare(other.url));
}

/** Never one on loopback: it would lead to this computer, and past the check of a certificate. */
function claimedUrl(claim: unknown): string | null {
  if (typeof claim !== 'string' || claim.length > MAX_URL_CHARS) return null;
  try {
    const url = checkHubUrl(claim);
    return isLoopback(new URL(url).hostname) ? null : url;
  } catch {
    return null;
  }
}
