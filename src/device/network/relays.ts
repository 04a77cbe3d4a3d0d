import type { NETWORK_RELAYS } from '../../protocol/network.ts';
import type { Device } from '../device.ts';
import type { Served } from '../report.ts';

export function serveNetwork(_device: Device): Served<typeof NETWORK_RELAYS> {
  return { relays: {} };
}
