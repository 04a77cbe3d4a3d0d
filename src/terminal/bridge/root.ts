import { statSync } from 'node:fs';
import { lstat, readdir, readFile, unlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { realOf } from '../../process/sandbox/paths.ts';
import { Refusal } from './refusal.ts';

const PROBE = 'bridge-probe-';
const PROBE_BYTES = 256;
/** No system takes a longer path. */
const PATH_CHARS = 4_096;

/** The real path of a session's working directory. */
export function directoryIn(root: string, cwd = '.'): string {
  if (cwd.length > PATH_CHARS) throw new Refusal('bad_request', `cwd is longer than ${PATH_CHARS} characters.`);
  const wanted = resolve(root, cwd);
  let existing = wanted;
  while (existing !== '/' && !realOf(existing)) existing = dirname(existing);
  const real = realOf(existing) ?? existing;
  if (!isUnder(root, real)) {
    throw new Refusal('cwd_outside_root', `cwd ${cwd} is outside the bridge's root. Name a folder inside it.`);
  }
  if (existing === wanted && statSync(real).isDirectory()) return real;
  throw new Refusal('bad_request', `cwd ${cwd} is not a directory. Create it, or name one that exists.`);
}

/** Whether the page has written its nonce into this very folder. The file is used up. */
export async function takeProbe(root: string, nonce: string): Promise<boolean> {
  const folder = probeFolder(root);
  if (!folder) return false;
  const path = join(folder, PROBE + nonce);
  try {
    const found = await lstat(path);
    return found.isFile() && found.size <= PROBE_BYTES && (await readFile(path, 'utf8')) === nonce;
  } catch {
    return false;
  } finally {
    await unlink(path).catch(() => {});
  }
}

export async function clearProbes(root: string): Promise<void> {
  const folder = probeFolder(root);
  if (!folder) return;
  const names = (await readdir(folder).catch(() => [])).filter((name) => name.startsWith(PROBE));
  await Promise.allSettled(names.map((name) => unlink(join(folder, name))));
}

/** Undefined if it is a link out of the root, where nothing may be read or deleted. */
function probeFolder(root: string): string | undefined {
  const folder = realOf(join(root, '.sagent'));
  return folder && isUnder(root, folder) ? folder : undefined;
}
