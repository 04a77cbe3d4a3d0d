import { readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { isInside } from '../policy/paths.ts';
import { Failure } from '../protocol/failure.ts';

const MAX_LINKS = 40;

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** Where an absolute path really leads, also when its last parts do not exist yet, or are a link to nothing. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const parent = realPath(dirname(path), links);
    const own = join(parent, basename(path));
    try {
      const target = readlinkSync(own);
      return links < MAX_LINKS ? realPath(isAbsolute(target) ? target : parent + sep + target, links + 1) : own;
    } catch {
      return own;
    }
  }
}

/** Whether a real path is the user's home folder or lies above it, and so is too broad to be one project. */
export function holdsHome(folder: string): boolean {
  return isInside(folder, realPath(homedir()));
}

/** The real path of a folder that exists. */
export function existingFolder(path: string): string {
  const missing = (cause: string): Failure => new Failure('folder_missing', `${path} ${cause}.`);
  if (!isAbsolute(expandHome(path))) throw missing('is a relative path. Give the whole path, or start it with ~/');
  const real = realPath(expandHome(path));
  try {
    if (statSync(real).isDirectory()) return real;
  } catch {
    throw missing('does not exist on the device. Create it, or pick another folder');
  }
  throw missing('is not a folder. Pick the folder that holds it');
}
