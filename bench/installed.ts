import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../scripts/bundle.ts';
import { gangwayCommand } from '../test/kit/stack-process.ts';

interface Manifest {
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

const manifestIn = (folder: string): Manifest => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

export function folderMb(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) / 2 ** 20;
}

/** The build, and every package that it needs on this platform. Gangway's own optional ones are Claude Code. */
export function installedMb(): number {
  const folders = new Set<string>();
  const add = (names: Manifest['dependencies'] = {}) => {
    for (const name of Object.keys(names)) folders.add(join(ROOT, 'node_modules', name));
  };
  add(manifestIn(ROOT).dependencies);
  let mb = folderMb(dirname(gangwayCommand()[1]));
  for (const folder of folders) {
    if (!existsSync(folder)) continue;
    const { dependencies, optionalDependencies } = manifestIn(folder);
    add({ ...dependencies, ...optionalDependencies });
    mb += folderMb(folder);
  }
  return mb;
}
