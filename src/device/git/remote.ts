import { accessSync, appendFileSync, constants, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '../../policy/paths.ts';
import { expandHome, realPath } from '../../process/folders.ts';
import { Failure } from '../../protocol/failure.ts';
import { shellWord } from '../../protocol/quote.ts';
import { readPlain } from '../held-files.ts';
import { POINTER_BYTES, type Repository } from './repository.ts';
import { gitOutput, NO_HOOKS, type Run } from './run.ts';

const CONFIG_BYTES = 2 ** 20;
export const NETWORK_URL = /^((https?|ssh|git):\/\/(?!-)|(?!-)[^/:]{2,}:(?!:|\/\/))/;
const RECEIVING = ['core.alternateRefsCommand=true', 'receive.denyCurrentBranch=refuse', 'receive.autoGc=false'];

export interface Remote {
  /** With no credentials in it. */
  url: string;
  local: boolean;
  /** The flags for reading from it, and for pushing to it. */
  reading: string[];
  pushing: string[];
}

export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/gi, '$1').replace(/(:\/\/[^/\s:]*):[^/\s]*@/g, '$1@');
}

export type GitConfig = [key: string, value: string][];

/** The repository's own config as data, less any file that it includes. */
export async function readGitConfig(run: Run, { common }: Repository): Promise<GitConfig> {
  const input = readPlain(join(common, 'config'), CONFIG_BYTES) ?? '';
  const args = ['config', '--file', '-', '--no-includes', '--null', '--list'];
  const listed = await gitOutput(run, args, "The repository's config cannot be read.", { input });
  return listed
    .split('\0')
    .map((entry) => entry.split(/\n(.*)/s))
    .map(([key = '', value = 'true']) => [key, value]);
}

/** The URL that the branch is pushed to. */
export function remoteUrl(entries: GitConfig, top: string, branch: string): string {
  const value = (key: string) => entries.find(([name]) => name === key)?.[1];
  const names = [...new Set(entries.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))];
  const name =
    value(`branch.${branch}.pushremote`) ?? value('remote.pushdefault') ?? (names.length === 1 ? names[0] : 'origin');
  const url = value(`remote.${name}.pushurl`) ?? value(`remote.${name}.url`);
  if (!url)
    throw new Failure('no_remote', `The repository has no remote ${name}. Its owner can run \`git remote add\`.`);
  return checkedUrl(url, top, `The remote ${name}`);
}

/** A URL of a transport that runs no command of the URL's choosing, or a real path. */
export function checkedUrl(url: string, top: string, what: string): string {
  if (/\p{Cc}|^-|^[\w+.-]*::|^(?!(https?|ssh|git|file):)[\w+.-]+:\/\//u.test(url))
    throw new Failure('bad_remote', `${what} is not an https, ssh or git URL, or a path. Change its URL.`);
  if (NETWORK_URL.test(url)) return url;
  return realPath(url.startsWith('file:') ? fileURLToPath(url) : resolve(top, expandHome(url)));
}

/** Makes `url` the origin of our own repository. The owner's global config may rewrite it. */
export async function addOrigin(run: Run, gitDir: string, url: string, writable: string[]): Promise<Remote> {
  // In the file and not in an argument, since it may hold a password. gh reads `gh-resolved`.
  const section = `[remote "origin"]\n\turl = "${url.replace(/["\\]/g, '\\$&')}"\n\tgh-resolved = base\n`;
  appendFileSync(join(gitDir, 'config'), section);
  const real = await gitOutput(run, ['remote', 'get-url', '--push', 'origin'], "The remote's URL cannot be read.");
  if (NETWORK_URL.test(real)) return { url: withoutCredentials(real), local: false, reading: [], pushing: [] };

  const path = realPath(real.startsWith('file:') ? fileURLToPath(real) : resolve(gitDir, real));
  if (writable.some((folder) => isInside(folder, path)))
    throw new Failure('bad_remote', `The remote ${path} is where the agent can write. Use a remote elsewhere.`);
  if (!existsSync(path)) throw new Failure('bad_remote', `The remote ${path} does not exist. Change its URL.`);
  // The far side of a push to a path runs on this device, so it runs with no hooks; but a guard is not to be skipped.
  const guards = ['hooks', '.git/hooks'].flatMap((at) => ['pre-receive', 'update'].map((hook) => join(path, at, hook)));
  if (guards.some(isProgram))
    throw new Failure('bad_remote', `${path} checks pushes with a hook, which Gangway will not run. Push by hand.`);
  return { url: path, local: true, ...flagsForPath() };
}

/** For a repository on this device: its end of a fetch or a push runs nothing that its config names. */
export function flagsForPath(...more: string[]): Pick<Remote, 'reading' | 'pushing'> {
  const settings = [...NO_HOOKS, ...RECEIVING, ...more].map((setting) => `-c ${shellWord(setting)}`);
  const git = `GIT_ALLOW_PROTOCOL=none git ${settings.join(' ')}`;
  return { reading: [`--upload-pack=${git} upload-pack`], pushing: [`--receive-pack=${git} receive-pack`] };
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The remote's branches with their commits, and its default branch if it names one. */
export async function askRemote(run: Run, remote: Remote): Promise<{ tips: Map<string, string>; base?: string }> {
  const args = ['ls-remote', ...remote.reading, '--symref', 'origin', 'HEAD', 'refs/heads/*'];
  const listed = await gitOutput(
    run,
    args,
    `Cannot reach ${remote.url}. Check that \`git fetch\` works on the device.`,
  );
  const found = listed.matchAll(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm);
  const tips = new Map(Array.from(found, ([, commit = '', branch = '']) => [branch, commit]));
  // A default branch that has no commit yet is not listed.
  const unborn = remote.local ? (readPlain(join(remote.url, 'HEAD'), POINTER_BYTES) ?? '') : '';
  return { tips, base: /^ref: refs\/heads\/(\S+)(\tHEAD)?$/m.exec(`${listed}\n${unborn}`)?.[1] };
}
