import { constants } from 'node:fs';
import { chmod, cp, mkdir, mkdtemp, open, realpath, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { dayText } from '../../protocol/days.ts';
import { codeOf } from '../../protocol/failure.ts';

/** Moves `path` to a new folder in `quarantine`, and gives where it is now. `replace` may put something in its place. */
export async function moveOut(
  path: string,
  quarantine: string,
  replace?: (place: string) => Promise<void>,
): Promise<string> {
  // The agent may still be running, and could swap a parent for a link to a folder that only the device can reach.
  const parent = await open(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const held = process.platform === 'linux' ? `/proc/self/fd/${parent.fd}` : dirname(path);
    if ((await realpath(held)) !== dirname(path)) throw new Error('its folder has moved');
    if (!((await parent.stat()).mode & 0o200)) await chmod(held, 0o755);
    const place = join(held, basename(path));
    await mkdir(quarantine, { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(join(quarantine, `${dayText(Date.now())}-`));
    const kept = join(folder, basename(path));
    await rename(place, kept).catch(async (error) => {
      if (codeOf(error) !== 'EXDEV') throw error;
      await cp(place, kept, { recursive: true, verbatimSymlinks: true });
      await rm(place, { recursive: true });
    });
    await replace?.(place);
    return kept;
  } finally {
    await parent.close();
  }
}
