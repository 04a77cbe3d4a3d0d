import { link, lstat, readdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, Failure } from '../../protocol/failure.ts';

const NAME_BYTES = 200;
const NAMESAKES = 10_000;
/** How file systems without hard links, such as exFAT, say so. */
const NO_LINKS = ['EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR'];

/** Gives a whole file a free name in the folder, and returns that. If it has one there already, it gets no second. */
export async function land(partial: string, folder: string, wanted: string): Promise<string> {
  const { ino, nlink } = await lstat(partial, { bigint: true });
  for (const name of nlink > 1n ? await readdir(folder) : []) {
    if ((await lstat(join(folder, name), { bigint: true }).catch(() => null))?.ino === ino) return name;
  }
  const { stem, extension } = safeName(wanted);
  for (let count = 1; count <= NAMESAKES; count++) {
    const name = count === 1 ? stem + extension : `${stem} (${count})${extension}`;
    try {
      await claim(partial, join(folder, name));
      return name;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
  throw new Failure('name_taken', `${folder} has ${NAMESAKES} files named like ${stem}${extension}. Move them away.`);
}

async function claim(partial: string, path: string): Promise<void> {
  try {
    await link(partial, path);
  } catch (error) {
    if (!NO_LINKS.includes(codeOf(error) ?? '')) throw error;
    await writeFile(path, '', { flag: 'wx', mode: 0o600 });
    await rename(partial, path);
  }
}

/** A name that every platform takes, that is not hidden, and that no command mistakes for an option. */
function safeName(wanted: string): { stem: string; extension: string } {
  const name = wanted
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029<>:"/\\|?*]/gu, '_')
    .replace(/^[.\s~-]|[.\s]$/g, '_')
    .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$))/i, '_');
  const extension = /(\.tar)?\.\w{1,16}$/.exec(name)?.[0] ?? '';
  const whole = name.slice(0, name.length - extension.length);
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(NAME_BYTES));
  return { stem: whole.slice(0, read), extension };
}
