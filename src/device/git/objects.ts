import { closeSync, createReadStream, createWriteStream, fstatSync } from 'node:fs';
import { link, lstat, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Failure } from '../../protocol/failure.ts';
import { hold, stillAt } from '../held-files.ts';

const OBJECT_FILE = /^([0-9a-f]{38,62}|[\w-]+\.(pack|idx))$/;

/**
 * Gives `to` the plain object files of `from`, as hard links where it can. Naming `from` as an alternate would have git
 * follow its links and its own alternates, which the agent can point at the owner's other repositories.
 */
export async function takeObjects(from: string, to: string, signal: AbortSignal): Promise<void> {
  const folders = (await readdir(from)).filter((name) => /^([0-9a-f]{2}|pack)$/.test(name));
  for (const folder of folders) {
    signal.throwIfAborted();
    const source = join(from, folder);
    const held = hold(source);
    if (!held) continue;
    try {
      await mkdir(join(to, folder), { recursive: true });
      for (const name of (await readdir(held.path)).filter((name) => OBJECT_FILE.test(name))) {
        const target = join(to, folder, name);
        // On macOS a hard link to a symbolic link is one to its target.
        if (process.platform !== 'linux' && !(await lstat(join(source, name))).isFile()) continue;
        await link(join(held.path, name), target).catch(() => copy(join(source, name), target, signal));
        const taken = await lstat(target).catch(() => undefined);
        if (taken && !taken.isFile()) await rm(target);
      }
      if (!stillAt(held.fd, source)) throw new Failure('changed', 'The repository changed meanwhile. Try again.');
    } finally {
      closeSync(held.fd);
    }
  }
}

async function copy(source: string, target: string, signal: AbortSignal): Promise<void> {
  const held = hold(source);
  if (!held) return;
  const stats = fstatSync(held.fd);
  if (!stats.isFile() || stats.size === 0) return closeSync(held.fd);
  await pipeline(createReadStream('', { fd: held.fd, end: stats.size - 1 }), createWriteStream(target), { signal });
}
