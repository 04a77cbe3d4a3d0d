import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '../../policy/paths.ts';
import { realPath } from '../../process/folders.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { takeObjects } from '../git/objects.ts';
import { remoteUrl, withoutCredentials } from '../git/remote.ts';
import { hold, readPlain } from '../held-files.ts';
import type { AttemptRecord } from './record.ts';
import { removeFolder } from './remove.ts';
import { layOut, type Stand, writeRef } from './stand.ts';

/** Of the repository's config, these say how its files lie on the disk and who commits. They name no program. */
const CARRIED = /^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)|user\.(name|email))$/;

export async function carriedSettings(stand: Stand): Promise<string> {
  const entries = (await stand.config()).filter(([key]) => CARRIED.test(key));
  return entries.map(([key, value]) => `[${key.replace('.', ']\n\t')} = ${quoted(value)}\n`).join('');
}

/** A checkout of the attempt's head, whose git directory is its own and only borrows the repository's objects. */
export async function makeWorktree(
  stand: Stand,
  folder: string,
  { local, base, head, tip }: AttemptRecord,
): Promise<void> {
  await removeFolder(folder);
  const gitDir = join(folder, '.git');
  const own = `[core]\n\tbare = false\n\tlogallrefupdates = true\n${await carriedSettings(stand)}${await originOf(stand, base)}`;
  layOut(gitDir, stand.repository, local, own);
  for (const name of ['objects/info', 'objects/pack', 'info', 'hooks'])
    mkdirSync(join(gitDir, name), { recursive: true });
  writeFileSync(join(gitDir, 'objects/info/alternates'), `${stand.objects}\n`);
  writeFileSync(join(gitDir, 'info/exclude'), readPlain(join(stand.repository.common, 'info/exclude')) ?? '');
  writeRef(gitDir, `refs/heads/${base}`, tip);
  writeRef(gitDir, `refs/heads/${local}`, head);
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_LFS_SKIP_SMUDGE: '1' };
  await stand.git(['-c', 'checkout.workers=0', 'read-tree', '-u', '--reset', '--no-recurse-submodules', head], {
    env,
    ms: 600_000,
  });
}

/** Into a worktree in which nothing has run yet. Gives the names that the repository's checkout lacks. */
export function copyIgnored(top: string, folder: string, names: string[]): string[] {
  return names.filter((name) => {
    const [from, to] = [resolve(top, name), resolve(folder, name)];
    if (!isInside(top, from) || realPath(to) !== to)
      throw new Failure('config', `copy: ${name} leads out of the repository. Correct it in the device's config.`);
    const held = hold(from);
    if (!held) return true;
    try {
      const stats = fstatSync(held.fd);
      if (!stats.isFile()) return true;
      // A file that the base has is not an ignored one.
      if (existsSync(to)) return false;
      mkdirSync(dirname(to), { recursive: true });
      writeFileSync(to, readFileSync(held.fd), { mode: stats.mode });
      appendFileSync(join(folder, '.git/info/exclude'), `\n/${relative(folder, to).replace(/[\\*?[ ]/g, '\\$&')}\n`);
      return false;
    } finally {
      closeSync(held.fd);
    }
  });
}

/**
 * Brings a worktree's commit into the repository, under the attempt's branch. The worktree is only read as data, and
 * git checks each object that it takes. Gives the record as it is then.
 */
export async function fetchBack(
  stand: Stand,
  folder: string,
  record: AttemptRecord,
  head: string,
  signal: AbortSignal,
): Promise<AttemptRecord> {
  const moved = head !== record.head;
  if (moved) {
    const copy = join(stand.gitDir, 'incoming');
    layOut(copy, stand.repository, 'work');
    mkdirSync(join(copy, 'objects/info'), { recursive: true });
    writeFileSync(join(copy, 'objects/info/alternates'), `${stand.objects}\n`);
    await takeObjects(join(folder, '.git/objects'), join(copy, 'objects'), signal);
    writeRef(copy, 'refs/heads/work', head);
    for (const commit of [record.head, record.tip]) stand.know(commit);
    await stand.git(
      [
        '-c',
        'fetch.fsckObjects=true',
        'fetch',
        '--quiet',
        '--no-tags',
        '--no-auto-gc',
        '--no-recurse-submodules',
        copy,
        'work',
      ],
      { ms: 600_000 },
    );
  }
  let { branch } = record;
  const at = stand.branch(branch);
  // The person may have checked the branch out, or committed on it. Theirs is left alone.
  if (at !== head && (moved || !at) && !((!at || at === record.head) && (await stand.moveBranch(branch, at, head)))) {
    branch = `${record.local}-${head.slice(0, 8)}`;
    if (stand.branch(branch) !== head && !(await stand.moveBranch(branch, undefined, head))) {
      throw new Failure(
        'git_failed',
        `The branch ${branch} cannot be made in ${stand.repository.top}. The work is in ${folder}.`,
      );
    }
  }
  const shared = await stand.run('git', ['merge-base', record.tip, head]);
  const fork = shared.ok ? shared.stdout.trim() : record.fork;
  const commits = Number(await stand.git(['rev-list', '--count', `${fork}..${head}`]));
  return { ...record, branch, head, fork, commits, ...(moved && { checks: [], outputs: [], verified: false }) };
}

/** For the device's push tool. */
async function originOf(stand: Stand, base: string): Promise<string> {
  try {
    return `[remote "origin"]\n\turl = ${quoted(withoutCredentials(remoteUrl(await stand.config(), stand.repository.top, base)))}\n`;
  } catch (error) {
    if (codeOf(error) === 'no_remote' || codeOf(error) === 'bad_remote') return '';
    throw error;
  }
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, ' ')}"`;
}
