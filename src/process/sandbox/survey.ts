import { lstat, readdir, readlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { GIT_PROTECTED, PROTECTED } from '../../policy/protected-paths.ts';
import { realOf } from './paths.ts';
import { gitDirOf } from './repository.ts';

/** Where an agent can write, and so where protected paths are looked for. */
export interface Ground {
  roots: string[];
  /** Protected whatever they are called, such as the folder that `core.hooksPath` names. */
  named: string[];
}

export interface Survey {
  /** Each protected path that exists. `git` is one of GIT_PROTECTED, and `pointer` a `.git` file or link. */
  found: Map<string, 'plain' | 'git' | 'pointer'>;
  gitDirs: Set<string>;
}

export const SURVEY_DEPTH = 5;
const MAX_FOLDERS = 10_000;
const BATCH = 32;

/** Packages ship editor settings, which nothing reads from there. */
const PACKAGES = ['node_modules', 'site-packages'];

const list = (folder: string) => readdir(folder, { withFileTypes: true }).catch(() => []);

/** Looks in the roots and `depth` levels of folders below them, nearest first. */
export async function survey({ roots, named }: Ground, depth: number): Promise<Survey> {
  const result: Survey = { found: new Map(), gitDirs: new Set() };
  const inRoots = (path: string) => roots.some((root) => isUnder(root, path));

  async function visitGit(folder: string, levels = 8): Promise<void> {
    if (result.gitDirs.has(folder) || levels === 0 || result.gitDirs.size > MAX_FOLDERS) return;
    result.gitDirs.add(folder);
    for (const entry of await list(folder)) {
      const path = join(folder, entry.name);
      const holder = entry.name === 'modules' || entry.name === 'worktrees';
      if (GIT_PROTECTED.includes(entry.name) || (holder && !entry.isDirectory())) result.found.set(path, 'git');
      else if (holder) await visitHolder(path, levels - 1);
    }
  }

  // A submodule's name may have slashes, so its git directory can be some levels down.
  async function visitHolder(folder: string, levels: number): Promise<void> {
    const entries = await list(folder);
    if (entries.some(({ name }) => name === 'HEAD')) return visitGit(folder, levels);
    for (const entry of levels > 0 ? entries : []) {
      if (entry.isDirectory()) await visitHolder(join(folder, entry.name), levels - 1);
    }
  }

  async function visit(folder: string): Promise<string[]> {
    const entries = await list(folder);
    const has = (name: string) => entries.some((entry) => entry.name === name);
    // Git takes any folder of this shape for a repository, whatever its name.
    const bare = has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
    if (bare) await visitGit(folder);
    const below: string[] = [];
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const name = entry.name.toLowerCase();
      if (PROTECTED.includes(name)) result.found.set(path, 'plain');
      else if (name === '.git') {
        if (!entry.isDirectory()) result.found.set(path, 'pointer');
        const gitDir = entry.isDirectory() ? path : await gitDirOf(path);
        if (gitDir && inRoots(gitDir)) await visitGit(gitDir);
      } else if (entry.isDirectory() && !PACKAGES.includes(name) && !(bare && /^(objects|refs|logs)$/.test(name))) {
        below.push(path);
      }
    }
    return below;
  }

  let level = roots;
  for (let down = 0, budget = MAX_FOLDERS; down <= depth && level.length > 0; down++) {
    const next: string[][] = [];
    for (let at = 0; at < level.length; at += BATCH) {
      next.push(...(await Promise.all(level.slice(at, at + BATCH).map(visit))));
    }
    budget -= level.length;
    level = next.flat().slice(0, Math.max(budget, 0));
  }
  for (const path of named.filter((path) => inRoots(path) && !roots.includes(path))) {
    if (!result.found.has(path) && (await lstat(path).catch(() => undefined))) result.found.set(path, 'plain');
  }
  return result;
}

/** Where the links at these paths, or directly in them, lead. A link that leads nowhere yet counts too. */
export async function linkTargets(paths: string[]): Promise<string[]> {
  const targets = paths.map(async (path) => {
    const inside = (await list(path)).filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(path, name));
    const links = [path, ...inside].map(async (link) => {
      const target = await readlink(link).catch(() => undefined);
      return target === undefined ? [] : [realOf(link) ?? resolve(dirname(link), target)];
    });
    return (await Promise.all(links)).flat();
  });
  return (await Promise.all(targets)).flat();
}
