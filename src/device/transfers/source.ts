import type { FileHandle } from 'node:fs/promises';
import { Failure } from '../../protocol/failure.ts';
import type { RelayInput, RelayResult } from '../../protocol/link.ts';
import type { Device } from '../device.ts';
import { openAllowed } from './open-allowed.ts';
import { Sums } from './sums.ts';

type Offer = RelayResult<'offerFile'>;

/** The sending end. It opens the file anew for each chunk, so a change of the ceiling takes hold at once. */
export class Source {
  private readonly sums = new Sums();

  constructor(private readonly device: Device) {}

  async offer({ path }: RelayInput<'offerFile'>): Promise<Offer> {
    const file = await openAllowed(this.device, path);
    return offerOf(file).finally(() => file.close());
  }

  read({ path, stamp, offset, length }: RelayInput<'readChunk'>): Promise<{ data: string }> {
    return this.unchanged(path, stamp, async (file) => {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, offset);
      if (bytesRead < length) throw changed(path);
      return { data: buffer.toString('base64') };
    });
  }

  sum({ transfer, path, stamp }: RelayInput<'sumSource'>): Promise<RelayResult<'sumSource'>> {
    return this.unchanged(path, stamp, (file) => this.sums.step(transfer, file));
  }

  private async unchanged<T>(path: string, stamp: string, read: (file: FileHandle) => Promise<T>): Promise<T> {
    const file = await openAllowed(this.device, path);
    try {
      const result = await read(file);
      if ((await offerOf(file)).stamp !== stamp) throw changed(path);
      return result;
    } finally {
      await file.close();
    }
  }
}

async function offerOf(file: FileHandle): Promise<Offer> {
  const { size, mtimeNs, ctimeNs } = await file.stat({ bigint: true });
  return { size: Number(size), stamp: `${size}:${mtimeNs}:${ctimeNs}` };
}

function changed(path: string): Failure {
  return new Failure(
    'changed',
    `${path} has changed since the transfer began. Send it again once nothing writes to it.`,
  );
}
