import { delimiter, isAbsolute } from 'node:path';
import { isInside } from '../../policy/paths.ts';
import { realPath } from '../../process/folders.ts';

/** A PATH for what runs outside the sandbox, which finds no program that an agent left in one of its folders. */
export function pathOutside(writable: string[], path = ''): string {
  const trusted = (entry: string): boolean =>
    isAbsolute(entry) &&
    !writable.some((folder) => isInside(folder, entry) || isInside(realPath(folder), realPath(entry)));
  // An empty PATH means the current folder.
  return path.split(delimiter).filter(trusted).join(delimiter) || '/usr/bin:/bin';
}
