import { resolve } from 'node:path';
import type { Home } from '../../home/paths.ts';
import { existingFolder, expandHome, holdsHome, realPath } from '../../process/folders.ts';
import { Failure } from '../../protocol/failure.ts';
import { editConfig, readConfig } from '../config/config-file.ts';
import { NETWORK_URL, withoutCredentials } from '../git/remote.ts';
import { findRepository } from '../git/repository.ts';

/** The lists of the ceiling that `gangway allow` edits. */
export type List = 'folders' | 'read' | 'write' | 'sockets' | 'hosts' | 'ports' | 'requesters' | 'remotes';
type Entry = string | number;

const FOLDERS: List[] = ['folders', 'read', 'write'];

/** Adds to one of the ceiling's lists, and returns the entry as it is stored: a path by its real path. */
export function allow<T extends Entry>(home: Home, list: List, given: T, { broad }: { broad: boolean }): T {
  const entry = canonical(list, given);
  if (list === 'remotes' && !isRemoteUrl(refuseLogin(String(entry))))
    throw new Failure(
      'usage',
      `${entry} is not a remote's URL. Give one such as https://github.com/acme/*, or use --repo for a folder.`,
    );
  if (FOLDERS.includes(list)) existingFolder(String(entry));
  if (entriesOf(home, list).includes(entry)) return entry;
  if (FOLDERS.includes(list) && !broad) refuseBroad(String(entry));
  if (Array.isArray(readConfig(home).ceiling[list])) editConfig(home, ['ceiling', list, -1], entry);
  else editConfig(home, ['ceiling', list], [entry]);
  return entry;
}

export function disallow<T extends Entry>(home: Home, list: List, given: T): T {
  const entry = canonical(list, given);
  const entries = entriesOf(home, list);
  if (!entries.includes(entry)) {
    throw new Failure(
      'not_found',
      `${entry} is not among the allowed ${list}. They are: ${entries.join(', ') || 'none'}.`,
    );
  }
  for (let index = entries.length - 1; index >= 0; index--) {
    if (entries[index] === entry) editConfig(home, ['ceiling', list, index], undefined);
  }
  return entry;
}

/** Opens a repository to the tasks of all who may ask this device's agents. Returns its top folder. */
export function allowRepository(home: Home, given: string, { broad }: { broad: boolean }): string {
  if (isRemoteUrl(given))
    throw new Failure('usage', '--repo takes a folder. For a URL, run `gangway allow --remote URL`.');
  const { top } = findRepository(existingFolder(canonical('folders', given)));
  if (keysOf(home, top).length > 0) return top;
  if (!broad) refuseBroad(top);
  editConfig(home, ['repositories', top], {});
  return top;
}

/** Its `setup` and `copy` go with it. */
export function disallowRepository(home: Home, given: string): string {
  const folder = canonical('folders', given);
  const keys = keysOf(home, folder);
  if (keys.length === 0) {
    const listed = Object.keys(readConfig(home).repositories).join(', ') || 'none';
    throw new Failure('not_found', `${folder} is not among the repositories. They are: ${listed}.`);
  }
  for (const key of keys) editConfig(home, ['repositories', key], undefined);
  return folder;
}

export function isRemoteUrl(repo: string): boolean {
  return NETWORK_URL.test(repo) || repo.startsWith('file:');
}

export function refuseLogin(url: string): string {
  if (withoutCredentials(url) === url) return url;
  throw new Failure('usage', "The URL holds a login. Leave it out: git's own credentials are used.");
}

function keysOf(home: Home, folder: string): string[] {
  const keys = Object.keys(readConfig(home).repositories);
  return keys.filter((key) => !isRemoteUrl(key) && canonical('folders', key) === folder);
}

function refuseBroad(folder: string): void {
  if (!holdsHome(folder)) return;
  throw new Failure(
    'broad_root',
    `${folder} holds your whole home folder. Pick a project's folder, or add --allow-broad-root.`,
  );
}

function entriesOf(home: Home, list: List): Entry[] {
  const entries = readConfig(home).ceiling[list];
  return Array.isArray(entries) ? entries.map((entry) => canonical(list, entry)) : [];
}

function canonical<T extends Entry>(list: List, entry: T): T {
  if (typeof entry === 'number') return entry;
  // The path of a URL tells capitals apart.
  if (list === 'remotes') return entry.trim() as T;
  const isPath = list === 'sockets' || FOLDERS.includes(list);
  return (isPath ? realPath(resolve(expandHome(entry))) : entry.trim().toLowerCase()) as T;
}
