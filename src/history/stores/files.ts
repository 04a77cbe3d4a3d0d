import { closeSync, constants, fstatSync, openSync, readSync, realpathSync, type Stats } from 'node:fs';
import { Failure } from '../../protocol/failure.ts';

export interface StoreFile {
  stats: Stats;
  read(position: number, length: number): Buffer;
}

export const notPlain = (path: string) =>
  new Failure('not_found', `${path} is a link or a special file, so it is not read. Put the real one in its place.`);

/** Reads a plain file. `path` begins with the real path of its store, so any link on the way is refused. */
export function withFile<T>(path: string, use: (file: StoreFile) => T): T {
  if (realpathSync.native(path) !== path) throw notPlain(path);
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw notPlain(path);
    return use({
      stats,
      read(position, length) {
        const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, stats.size - position)));
        return buffer.length > 0 ? buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, position)) : buffer;
      },
    });
  } finally {
    closeSync(fd);
  }
}

/** The end of a file that only adds to what sessions say of themselves. Empty if it cannot be read. */
export function sideText(path: string, maxBytes: number): string {
  try {
    return withFile(path, ({ stats, read }) => read(Math.max(0, stats.size - maxBytes), maxBytes).toString());
  } catch {
    return '';
  }
}
