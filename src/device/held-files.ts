import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync, realpathSync, statSync } from 'node:fs';

const MAX_BYTES = 32 * 2 ** 20;

/** A file or folder that the agent can swap at any time, held open. `path` leads to the very one that was opened. */
export interface Held {
  fd: number;
  path: string;
}

/** Opens a real path. Undefined if it is missing, or if any part of it is a link. */
export function hold(path: string): Held | undefined {
  let fd: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for ever.
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if (process.platform === 'linux') {
      const pinned = `/proc/self/fd/${fd}`;
      if (readlinkSync(pinned) === path) return { fd, path: pinned };
    } else if (stillAt(fd, path)) return { fd, path };
  } catch {
    // As good as missing.
  }
  if (fd !== undefined) closeSync(fd);
  return undefined;
}

export function stillAt(fd: number, path: string): boolean {
  const [opened, found] = [fstatSync(fd), statSync(path)];
  return realpathSync.native(path) === path && opened.dev === found.dev && opened.ino === found.ino;
}

/** The text of a plain file that is reached through no link. */
export function readPlain(path: string, maxBytes = MAX_BYTES): string | undefined {
  const held = hold(path);
  if (!held) return undefined;
  try {
    const stats = fstatSync(held.fd);
    if (!stats.isFile() || stats.size > maxBytes) return undefined;
    const bytes = Buffer.alloc(stats.size);
    return bytes.toString('utf8', 0, readSync(held.fd, bytes));
  } finally {
    closeSync(held.fd);
  }
}
