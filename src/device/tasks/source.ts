import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { makePrivateFolder } from '../../home/paths.ts';
import { digest } from '../../home/tokens.ts';
import { isInside } from '../../policy/paths.ts';
import { matchesWildcard } from '../../policy/wildcard.ts';
import { existingFolder, expandHome, realPath } from '../../process/folders.ts';
import type { Placement } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Run } from '../../protocol/link.ts';
import { shellWord } from '../../protocol/quote.ts';
import { type Config, configFor } from '../config/config.ts';
import type { Device } from '../device.ts';
import { checkedUrl, withoutCredentials } from '../git/remote.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import { gitOutput, runnerFor } from '../git/run.ts';
import { readPlain } from '../held-files.ts';
import { isRemoteUrl } from '../rights/allow.ts';
import type { Premises } from './stand.ts';

const CLONE_MS = 60 * 60_000;

/** A task's repository on this device. */
export interface Source extends Repository {
  /** Set when the clone is Gangway's own, which is bare and made when first needed. */
  url?: string;
  settings: Config['repositories'][string];
}

/** Throws a Failure, with the mend, if it is not here or the ceiling does not let this task use it. Runs nothing. */
export function findSource(
  { home, settings }: Pick<Device, 'home' | 'settings'>,
  agent: Placement,
  { ownsDevice }: Run['requester'],
  repo: string | null,
): Source {
  const { config } = settings;
  const real = (path: string): string => realPath(expandHome(path));
  const named = configFor(config, agent).cwd;
  const own = named ?? agent.cwd;
  const listed = Object.keys(config.repositories);
  const allowed = config.ceiling.folders.map(real);
  const settingsOf = (matches: (key: string) => boolean): Source['settings'] =>
    config.repositories[listed.find(matches) ?? ''] ?? { setup: [], copy: [] };

  const folders = [own ?? [], listed.filter((key) => !isRemoteUrl(key)), ownsDevice ? allowed : []].flat();
  const folder = repo && isRemoteUrl(repo) ? folders.find((one) => isCloneOf(real(one), repo)) : (repo ?? own);
  if (repo && !folder) {
    const url = checkedUrl(repo, '/', repo);
    if (
      /(^|[/:])\.\.(\/|$)|[%?#\\]/.test(repo) ||
      !config.ceiling.remotes.some((pattern) => matchesWildcard(keyOf(pattern), keyOf(repo)))
    ) {
      throw new Failure(
        'not_allowed',
        `It has no clone of ${repo}. To let it make one, run \`gangway allow --remote ${shellWord(repo)}\` there.`,
      );
    }
    const top = join(
      realPath(home.clones),
      `${basename(keyOf(repo))
        .replace(/[^\w.-]/g, '_')
        .slice(0, 50)}-${digest(keyOf(repo)).slice(0, 10)}.git`,
    );
    return {
      top,
      own: top,
      common: top,
      url,
      settings: settingsOf((key) => isRemoteUrl(key) && keyOf(key) === keyOf(repo)),
    };
  }
  if (!folder) throw new Failure('folder_missing', `@${agent.name} has no folder. Name a repository.`);

  const repository = findRepository(existingFolder(folder));
  const { top } = repository;
  const offered = listed.some((key) => !isRemoteUrl(key) && real(key) === top);
  const inCeiling = [...allowed, ...(named ? [real(named)] : [])].some((root) => isInside(root, top));
  if (isInside(realPath(home.root), top)) throw new Failure('not_allowed', `${top} holds Gangway's own state.`);
  if (!offered && !inCeiling) {
    throw new Failure(
      'not_allowed',
      `It does not let agents work in ${top}. To allow it, run \`gangway allow ${shellWord(top)}\` there.`,
    );
  }
  // The ceiling may hold folders that are for other agents, which this requester cannot ask.
  if (!offered && !ownsDevice && !(own && isInside(real(own), top))) {
    throw new Failure(
      'not_allowed',
      `${top} is not @${agent.name}'s folder. To open it to tasks, run \`gangway allow --repo ${shellWord(top)}\` there.`,
    );
  }
  return { ...repository, settings: settingsOf((key) => !isRemoteUrl(key) && real(key) === top) };
}

/** Makes the source's own clone if it is not there yet. Resolves at once for any other. */
export async function cloneIfMissing(premises: Premises, { top, url }: Source, signal: AbortSignal): Promise<void> {
  if (url && !existsSync(top))
    await clone(premises, url, join(makePrivateFolder(dirname(top)), basename(top)), ['--bare'], signal);
}

/** Sees to it that a folder is a clone of a remote. One that holds anything else is left as it is. Says if it cloned. */
export async function ensureCheckout(
  premises: Premises,
  folder: string,
  given: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (withoutCredentials(given) !== given)
    throw new Failure('bad_remote', "The URL holds a login. Leave it out: git's own credentials are used.");
  const url = checkedUrl(given, process.cwd(), given);
  if (isCloneOf(realPath(folder), url)) return false;
  if (existsSync(folder) && readdirSync(existingFolder(folder)).length > 0) {
    throw new Failure(
      'folder_taken',
      `${folder} holds something other than a clone of ${given}, and was left as it is. Name another folder.`,
    );
  }
  await clone(premises, url, realPath(folder), [], signal);
  return true;
}

/** Beside its place, so that a clone that is cut off never passes for a whole one. */
async function clone(
  { home, env }: Premises,
  url: string,
  to: string,
  flags: string[],
  signal: AbortSignal,
): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  const beside = mkdtempSync(join(dirname(to), '.gangway-clone-'));
  try {
    const made = join(beside, 'clone');
    const args = ['clone', '--quiet', '--no-local', ...flags, '--', url, made];
    await gitOutput(
      runnerFor(beside, env, [home.root], signal),
      args,
      `Cannot clone ${url}. Check that \`git clone\` works on the device.`,
      { ms: CLONE_MS },
    );
    // Another task may have been quicker.
    if (!existsSync(join(to, 'HEAD'))) renameSync(made, to);
  } finally {
    await rm(beside, { recursive: true, force: true });
  }
}

function isCloneOf(folder: string, url: string): boolean {
  const config = readPlain(join(folder, '.git', 'config')) ?? '';
  return [...config.matchAll(/^\s*url\s*=\s*"?(.+?)"?\s*$/gm)].some(([, one = '']) => keyOf(one) === keyOf(url));
}

/** The same for the ssh and the https URL of one repository. */
function keyOf(url: string): string {
  const place = url.replace(/^(https?|ssh|git|file):\/\//, '').replace(/^[^/@]*@/, '');
  const [, host = '', path = ''] = /^([^/:]*(?::\d+(?=\/))?)[/:]?(.*)$/s.exec(place) ?? [];
  return `${host.toLowerCase()}/${path.replace(/(\.git)?\/*$/, '')}`;
}
