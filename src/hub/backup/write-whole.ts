import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { link, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { codeOf, Failure } from '../../protocol/failure.ts';

export function refuseExisting(file: string, force: boolean): void {
  if (!existsSync(file)) return;
  if (!statSync(file).isFile()) throw new Failure('file', `${file} is not a file. Give the name of a new one.`);
  if (!force) throw new Failure('exists', `${file} exists. Give another name, or --force to replace it.`);
}

/** Compresses into a private file, which has its name only once all of it is on the disk. Gives its size. */
export async function writeWhole(file: string, source: AsyncIterable<Uint8Array>, force: boolean): Promise<number> {
  const partial = `${file}.${randomBytes(4).toString('hex')}.partial`;
  const discard = (): void => rmSync(partial, { force: true });
  function unwritable(error: unknown): never {
    throw new Failure('file', `Cannot write ${file} (${codeOf(error)}). Check its folder and the space left.`);
  }
  const handle = await open(partial, 'wx', 0o600).catch(unwritable);
  process.once('exit', discard);
  try {
    await pipeline(source, createGzip({ level: 3, chunkSize: 256 * 1024 }), async (chunks) => {
      for await (const chunk of chunks) await handle.writeFile(chunk).catch(unwritable);
    });
    await handle.sync().catch(unwritable);
    // Unlike a rename, a link fails if the name has been taken meanwhile. Not every file system has them.
    await link(partial, file).catch(() => {
      refuseExisting(file, force);
      return rename(partial, file).catch(unwritable);
    });
    await syncFolder(dirname(file)).catch(() => {});
    return (await handle.stat()).size;
  } finally {
    await handle.close();
    process.off('exit', discard);
    discard();
  }
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}
