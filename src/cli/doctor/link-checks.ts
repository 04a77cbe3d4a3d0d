import { linkRequest, type Pairing } from '../../device/link.ts';
import { readPairing } from '../../device/pairing.ts';
import type { Home } from '../../home/paths.ts';
import { routeChecks } from '../../home/route-checks.ts';
import { type Check, failed, passed } from '../../protocol/checks.ts';
import { messageOf } from '../../protocol/failure.ts';
import { send } from '../control/send.ts';

/** A paired device's way to its hub, and whether the hub takes it. */
export async function linkChecks(home: Home): Promise<Check[]> {
  let pairing: Pairing | undefined;
  try {
    pairing = readPairing(home);
  } catch (error) {
    return [{ name: 'Pairing', ok: false, detail: messageOf(error), command: 'gangway pair' }];
  }
  if (!pairing) return [];
  return [...(await routeChecks(pairing, { link: linkRequest(pairing) })), await runningLink(home)];
}

/** A running device may have other proxy and CA variables than this shell. */
async function runningLink(home: Home): Promise<Check> {
  try {
    const device = (await send(home, 'device', 'status'))?.device;
    if (!device) return passed('Link', 'Not running. `gangway start` runs the device.');
    if (device.link.state === 'connected') return passed('Link', `connected to ${device.hub} as ${device.label}`);
    return failed('Link', device.link.cause ?? 'The device is still connecting. Try again in a moment.');
  } catch (error) {
    return failed('Link', messageOf(error));
  }
}
