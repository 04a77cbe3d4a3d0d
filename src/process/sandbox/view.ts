import { mkdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { CREDENTIALS } from '../../policy/protected-paths.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Confinement } from './confinement.ts';
import { Guard, hold } from './guard.ts';
import { homeIn, realOf } from './paths.ts';
import { findRepository, type GitSettings, readGitSettings } from './repository.ts';
import { linkTargets, SURVEY_DEPTH, survey } from './survey.ts';
import { SYSTEM, searchPath, systemSecrets, toolchains } from './toolchains.ts';

/** What a sandbox shows of the file system, on any platform. Where paths overlap, the longest decides. */
export interface View {
  folder: string;
  home: string;
  temp: string;
  /** The sandbox's own files. */
  own: string;
  state: string;
  caches: string;
  /** Programs and their files, by the names that they are known by. Some do not exist. */
  tools: string[];
  readable: string[];
  writable: string[];
  /** Read-only, even where it is also in `writable`. */
  guarded: string[];
  hidden: string[];
  /** The top of the repository that it may commit in, if that was there before it started. */
  repository: string | undefined;
  searchPath: string[];
  identity: GitSettings['identity'];
}

/** Under the home folder: where a file would be run at the next login. */
const STARTUP = ['.config', '.local/bin', 'bin', 'Library/LaunchAgents'];

const reals = (paths: string[]) => paths.flatMap((path) => realOf(path) ?? []);

export async function planView(confinement: Confinement, env: NodeJS.ProcessEnv): Promise<[View, Guard]> {
  const folder = realOf(confinement.folder);
  if (!folder) {
    throw new Failure('spawn_failed', `${confinement.folder} does not exist. Create it, or choose another folder.`);
  }
  const [temp, own, state, caches] = await Promise.all([
    make(join(confinement.scratch, 'tmp')),
    make(join(confinement.scratch, 'sandbox')),
    make(confinement.state),
    make(confinement.caches),
  ]);
  const home = realOf(homeIn(env)) ?? resolve(homeIn(env));
  // An agent could have made such a path a link to anywhere.
  const honest = (path: string) => !isUnder(folder, path) || isUnder(folder, realOf(path) ?? path);
  const readable = [confinement.folder, ...confinement.readable.filter(honest)];
  const extra = confinement.writable.filter(honest);
  const path = searchPath(env, [folder, ...reals(extra)]);
  const tools = [...SYSTEM, ...toolchains(env, path).filter(honest)];

  const repository = await findRepository(folder, reals([...readable, ...extra]));
  const gitDirs = repository ? [repository.commonDir, repository.gitDir] : [];
  const roots = [...new Set([...(confinement.write ? [folder] : []), ...reals(extra)])];
  if (confinement.commit) roots.push(...gitDirs.filter((dir) => !roots.some((root) => isUnder(root, dir))));
  const inRoots = (path: string) => roots.some((root) => isUnder(root, path) && path !== root);

  const [git, surveyed, secrets] = await Promise.all([
    readGitSettings(repository?.top ?? folder, { ...env, PATH: path.join(':') }),
    survey({ roots, named: [] }, SURVEY_DEPTH),
    systemSecrets(),
  ]);
  const credentials = CREDENTIALS.map((name) => join(home, name));
  const personal = roots.some((root) => isUnder(root, home)) ? STARTUP.map((name) => join(home, name)) : [];
  const targets = await linkTargets([...surveyed.found.keys(), ...git.named]);
  const named = [...git.named, ...targets, ...personal, ...credentials].filter(inRoots);
  for (const path of named) if (realOf(path) && !surveyed.found.has(path)) surveyed.found.set(path, 'plain');

  const guarded = reals([...surveyed.found].flatMap(([path, kind]) => (isLinkedGit(path, kind) ? [] : path)));
  if (repository && repository.gitDir !== repository.commonDir) {
    guarded.push(...reals(['HEAD', 'index', 'worktrees'].map((name) => join(repository.commonDir, name))));
  }
  const view: View = {
    ...{ folder, home, temp, own, state, caches, tools, searchPath: path, identity: git.identity },
    repository: confinement.commit ? repository?.top : undefined,
    readable: [...readable, ...gitDirs],
    writable: [...roots, ...extra, ...(confinement.commit ? gitDirs : []), temp, state, caches],
    guarded: [...guarded.filter(inRoots), ...(confinement.commit ? [] : gitDirs)],
    hidden: reals([confinement.gangwayHome, ...credentials, ...secrets]),
  };
  const quarantine = join(dirname(state), 'quarantine');
  return [view, new Guard({ roots, named }, await hold(surveyed), surveyed.gitDirs, quarantine)];
}

/** A `.git` link leads to a git directory, which must stay writable. */
function isLinkedGit(path: string, kind: string): boolean {
  return kind === 'pointer' && realOf(path) !== path;
}

async function make(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return realOf(folder) ?? folder;
}
