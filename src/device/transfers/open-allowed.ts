import { constants, lstatSync, readlinkSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isCredential } from '../../policy/credentials.ts';
import { isInside } from '../../policy/paths.ts';
import { expandHome, holdsHome, realPath } from '../../process/folders.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { shellWord } from '../../protocol/quote.ts';
import type { Device } from '../device.ts';

/** macOS refuses a link in any part of the path. It does not take this together with O_NOFOLLOW. */
const O_NOFOLLOW_ANY = 0x2000_0000;

type Owner = Pick<Device, 'home' | 'settings'>;

/** Opens a regular file in an allowed folder, to be sent. The caller closes it. */
export async function openAllowed(device: Owner, given: string): Promise<FileHandle> {
  const path = admit(device, given);
  let file: FileHandle | undefined;
  try {
    // Before it is opened too, since merely opening a device can have an effect.
    if (lstatSync(path).isSymbolicLink()) throw linked(path);
    if (!lstatSync(path).isFile()) throw irregular(path);
    const noLinks = process.platform === 'darwin' ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW;
    file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | noLinks);
    if (!(await file.stat()).isFile()) throw irregular(path);
    if (!(await liesAt(file, path))) throw linked(path);
    return file;
  } catch (error) {
    await file?.close();
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR')
      throw new Failure('not_found', `${path} does not exist. Check the path.`);
    if (code === 'EACCES' || code === 'EPERM') throw refusal(`${path} cannot be read. Check its permissions.`);
    throw code === 'ELOOP' ? linked(path) : error;
  }
}

/** The path with links resolved down to the allowed folder, and none below it. */
function admit({ home, settings: { config } }: Owner, given: string): string {
  // Unless the owner says so, the hub gets no file this way that it could not have an agent read.
  if (!(config.transfers.send ?? config.ceiling.mode !== 'assistant'))
    throw refusal(`Sending files is turned off. Set transfers.send in ${home.config}.`);
  if (!isAbsolute(expandHome(given)))
    throw refusal(`${given} is a relative path. Give the whole path, or start it with ~/.`);
  const asked = resolve(expandHome(given));
  const allowed = config.ceiling.folders.map((folder) => realPath(expandHome(folder)));
  const entry = foldersAbove(asked)
    .map((folder) => ({ folder, real: realPath(folder) }))
    .find(({ real }) => allowed.some((folder) => isInside(folder, real)));
  if (!entry) {
    const allow = holdsHome(dirname(asked)) ? '' : `, or run \`gangway allow ${shellWord(dirname(asked))}\` there`;
    throw refusal(`${asked} is in no allowed folder. Move it to one${allow}.`);
  }
  const path = join(entry.real, relative(entry.folder, asked));
  // Only the real path has the spelling that the file system goes by.
  const names = [path, realPath(path)];
  if (names.some((name) => isInside(realPath(home.root).toLowerCase(), name.toLowerCase())))
    throw refusal(`${asked} is part of Gangway's own state, which is never sent.`);
  if (names.some((name) => isCredential(realPath(homedir()), name, false)))
    throw refusal(`${asked} is where logins or keys are kept, which are never sent.`);
  return path;
}

/** Outermost first. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...foldersAbove(parent), parent];
}

/** Asks about the open file, and not about the path, whose folders may have been swapped for links and back. */
async function liesAt(file: FileHandle, path: string): Promise<boolean> {
  if (process.platform === 'darwin') return true;
  if (process.platform === 'linux') return readlinkSync(`/proc/self/fd/${file.fd}`) === path;
  const [opened, named] = [await file.stat({ bigint: true }), lstatSync(path, { bigint: true })];
  return relative(realPath(path), path) === '' && opened.ino === named.ino && opened.dev === named.dev;
}

function linked(path: string): Failure {
  return refusal(`${path} is a link, or lies behind one. Give the file's real path.`);
}

function irregular(path: string): Failure {
  return refusal(`${path} is not a regular file. To send a folder, pack it first.`);
}

function refusal(message: string): Failure {
  return new Failure('not_allowed', message);
}
