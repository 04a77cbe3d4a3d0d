import { lstat, readdir, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../protocol/failure.ts';
import { sizeText } from '../../protocol/text.ts';
import type { Places } from './places.ts';

/** Left free, for journals and whatever else runs on the computer. */
const SPARE_BYTES = 256 * 2 ** 20;

/** Rejects unless `bytes` more fit both the owner's bound and the disk. */
export async function checkRoom({ folder, partials }: Places, bytes: number, maxGb: number): Promise<void> {
  const left = maxGb * 2 ** 30 - (await bytesIn(folder)) - (await bytesIn(partials));
  if (bytes > left) {
    throw new Failure(
      'too_large',
      `It needs ${sizeText(bytes)}, and ${folder} may take only ${sizeText(Math.max(left, 0))} more. Move files out of it, or raise transfers.maxGb in the config.`,
    );
  }
  const { bavail, bsize } = await statfs(folder);
  if (bytes + SPARE_BYTES > bavail * bsize) {
    throw new Failure(
      'disk_full',
      `It needs ${sizeText(bytes)} and ${sizeText(SPARE_BYTES)} to spare, and the disk of ${folder} has ${sizeText(bavail * bsize)} free. Make room, and send it again.`,
    );
  }
}

async function bytesIn(folder: string): Promise<number> {
  let bytes = 0;
  for (const name of await readdir(folder)) {
    const stats = await lstat(join(folder, name)).catch(() => null);
    if (stats?.isFile()) bytes += stats.size;
  }
  return bytes;
}
