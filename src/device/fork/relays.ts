import type { FORK_RELAYS } from '../../protocol/fork.ts';
import type { Device } from '../device.ts';
import type { Served } from '../report.ts';

export function serveFork(_device: Device): Served<typeof FORK_RELAYS> {
  return { relays: {} };
}
