import type { TRANSFER_RELAYS } from '../../protocol/transfers.ts';
import type { Device } from '../device.ts';
import type { Served } from '../report.ts';

export function serveTransfers(_device: Device): Served<typeof TRANSFER_RELAYS> {
  return { relays: {} };
}
