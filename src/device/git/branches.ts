import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readPlain } from '../held-files.ts';
import { findRepository, POINTER_BYTES } from './repository.ts';

const MAX_REMOTES = 50;

/** `main`, `master`, and what the repository last heard to be each remote's default. Asks no remote, and never throws. */
export function defaultBranches(folder: string): string[] {
  const branches = new Set(['main', 'master']);
  try {
    const remotes = join(findRepository(folder).common, 'refs', 'remotes');
    for (const remote of new Set(['origin', ...readdirSync(remotes).slice(0, MAX_REMOTES)])) {
      const head = readPlain(join(remotes, remote, 'HEAD'), POINTER_BYTES)?.trim();
      const prefix = `ref: refs/remotes/${remote}/`;
      if (head?.startsWith(prefix)) branches.add(head.slice(prefix.length));
    }
  } catch {
    // No repository, or no remote.
  }
  return [...branches];
}
