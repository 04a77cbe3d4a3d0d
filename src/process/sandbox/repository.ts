import { constants } from 'node:fs';
import { lstat, open } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { childEnvironment } from '../environment.ts';
import { outputOf } from '../output.ts';
import { homeIn, realOf } from './paths.ts';

export interface Repository {
  top: string;
  gitDir: string;
  /** Differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

export interface GitSettings {
  identity: { name?: string; email?: string };
  /** The hooks folder and the included config files, whether or not they exist. */
  named: string[];
}

const MAX_BYTES = 262_144;
const GIT_TIMEOUT_MS = 5_000;
const KEYS = '^(user\\.(name|email)|core\\.hookspath|include(if\\..*)?\\.path)$';

/** Undefined for anything but a small regular file: an agent may have put a pipe or a link there. */
export async function readSmall(path: string): Promise<string | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => {});
  try {
    const stats = await file?.stat();
    return stats?.isFile() && stats.size <= MAX_BYTES ? await file?.readFile('utf8') : undefined;
  } finally {
    await file?.close();
  }
}

/** Where a `.git` file or link leads. */
export async function gitDirOf(dotGit: string): Promise<string | undefined> {
  const target = /^gitdir: (.+)/.exec((await readSmall(dotGit)) ?? '')?.[1];
  return realOf(target ? resolve(dirname(dotGit), target) : dotGit);
}

/** The repository that holds `folder`. One that begins above it counts only if all of it is in `visible`. */
export async function findRepository(folder: string, visible: string[]): Promise<Repository | undefined> {
  for (let top = folder; top !== '/' && visible.some((root) => isUnder(root, top)); top = dirname(top)) {
    const dotGit = join(top, '.git');
    const stats = await lstat(dotGit).catch(() => undefined);
    if (stats?.isDirectory()) return { top, gitDir: dotGit, commonDir: dotGit };
    if (stats) return linked(top, dotGit);
  }
  return undefined;
}

/** An agent can write a `.git` file that names any repository, so that repository must name this folder in turn. */
async function linked(top: string, dotGit: string): Promise<Repository | undefined> {
  const gitDir = await gitDirOf(dotGit);
  if (!gitDir || isUnder(top, gitDir)) return undefined;
  const back = (await readSmall(join(gitDir, 'gitdir')))?.trim();
  if (back && realOf(resolve(gitDir, back)) === dotGit && dirname(gitDir).endsWith('/worktrees')) {
    return { top, gitDir, commonDir: resolve(gitDir, '../..') };
  }
  const worktree = /^\s*worktree = (.+)$/m.exec((await readSmall(join(gitDir, 'config'))) ?? '')?.[1];
  return worktree && realOf(resolve(gitDir, worktree)) === top ? { top, gitDir, commonDir: gitDir } : undefined;
}

/** `git config` runs nothing that a repository names. Gives no settings where there is no git. */
export async function readGitSettings(top: string, env: NodeJS.ProcessEnv): Promise<GitSettings> {
  const args = ['config', '--null', '--show-origin', '--get-regexp', KEYS];
  const command = { file: 'git', args, cwd: top, env: childEnvironment(env, ['GIT_CONFIG_GLOBAL']) };
  const { stdout } = await outputOf(command, GIT_TIMEOUT_MS).catch(() => ({ stdout: '' }));
  const settings: GitSettings = { identity: {}, named: [] };
  for (const [, origin = '', key, value = ''] of stdout.matchAll(/file:([^\0]*)\0([^\n\0]*)\n([^\0]*)\0/g)) {
    const base = key === 'core.hookspath' ? top : dirname(resolve(top, origin));
    if (key === 'user.name') settings.identity.name = value;
    else if (key === 'user.email') settings.identity.email = value;
    else settings.named.push(value.startsWith('~/') ? join(homeIn(env), value.slice(2)) : resolve(base, value));
  }
  return settings;
}
