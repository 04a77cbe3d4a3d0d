import { existsSync } from 'node:fs';
import type { TRANSFER_RELAYS } from '../../protocol/transfers.ts';
import type { Device } from '../device.ts';
import type { Served } from '../report.ts';
import { placesOf } from './places.ts';
import type { Receiver } from './receiver.ts';
import type { Source } from './source.ts';

const SWEEP_MS = 6 * 60 * 60 * 1000;

export function serveTransfers(device: Device): Served<typeof TRANSFER_RELAYS> {
  let sending: Promise<Source> | undefined;
  let receiving: Promise<Receiver> | undefined;
  const source = () => (sending ??= import('./source.ts').then(({ Source }) => new Source(device)));
  const receiver = () => (receiving ??= import('./receiver.ts').then(({ Receiver }) => new Receiver(device)));

  function sweep(): void {
    if (!existsSync(placesOf(device).partials)) return;
    receiver()
      .then((loaded) => loaded.sweep())
      .catch((err) => device.log.warn({ err }, 'could not remove stale partial files'));
  }
  sweep();
  const sweeper = setInterval(sweep, SWEEP_MS).unref();

  return {
    relays: {
      offerFile: async (input) => (await source()).offer(input),
      readChunk: async (input) => (await source()).read(input),
      sumSource: async (input) => (await source()).sum(input),
      expectFile: async (input) => (await receiver()).expect(input),
      writeChunk: async (input) => (await receiver()).write(input),
      sumPartial: async (input) => (await receiver()).sum(input),
      landFile: async (input) => (await receiver()).land(input),
      forgetTransfer: async (input) => (await receiver()).forget(input),
    },
    close() {
      clearInterval(sweeper);
      return receiving?.then((loaded) => loaded.idle());
    },
  };
}
