import { lstatSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../../policy/paths.ts';
import { holdsHome, realPath } from '../../process/folders.ts';
import { BAD_BRANCH } from '../../protocol/attempts.ts';
import { Failure } from '../../protocol/failure.ts';
import { readPlain } from '../held-files.ts';

export const POINTER_BYTES = 4_096;
const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** Real paths. It is only ever read as data: git itself would run what its config and hooks name. */
export interface Repository {
  top: string;
  /** Holds HEAD. */
  own: string;
  /** Holds the config, the refs and the objects: `own`, except in a linked worktree. */
  common: string;
}

export function findRepository(folder: string): Repository {
  const start = realPath(folder);
  for (let top = start; ; top = dirname(top)) {
    const dotGit = join(top, '.git');
    const stats = lstatSync(dotGit, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return { top, own: dotGit, common: dotGit };
    if (stats) return followPointer(top, dotGit);
    // A repository of dotfiles is not the project's.
    if (holdsHome(dirname(top)))
      throw new Failure('no_repository', `${start} is not a git repository. Give the agent the folder of a clone.`);
  }
}

/** The agent can point `.git` anywhere, so a place outside counts only if it points back. */
function followPointer(top: string, dotGit: string): Repository {
  const target = /^gitdir: (.+)/.exec(readPlain(dotGit, POINTER_BYTES) ?? '')?.[1];
  if (target) {
    const own = realPath(resolve(top, target));
    const back = readPlain(join(own, 'gitdir'), POINTER_BYTES)?.trim();
    if (back && realPath(resolve(own, back)) === dotGit && basename(dirname(own)) === 'worktrees')
      return { top, own, common: dirname(dirname(own)) };
    if (isInside(top, own)) return { top, own, common: own };
  }
  throw new Failure('no_repository', `${dotGit} leads out of the folder. Work in a clone, or in a worktree of one.`);
}

/** The branch that is checked out, and its commit. */
export function checkedOut({ own, common }: Repository): { branch: string; commit: string } {
  const head = readPlain(join(own, 'HEAD'), POINTER_BYTES)?.replace(/\r?\n$/, '') ?? '';
  const branch = /^ref: refs\/heads\/(.+)$/s.exec(head)?.[1];
  if (!branch) throw new Failure('detached', 'No branch is checked out. Make one with `git switch -c NAME`.');
  if (branch === '.invalid') {
    const mend = 'Convert it with `git refs migrate --ref-format=files`.';
    throw new Failure('reftable', `This repository keeps its refs in a reftable, which Gangway cannot read. ${mend}`);
  }
  if (BAD_BRANCH.test(branch))
    throw new Failure('bad_branch', `${JSON.stringify(branch)} is not a safe name. Rename it: \`git branch -m NAME\`.`);

  const commit = commitAt(common, `refs/heads/${branch}`);
  if (!commit) throw new Failure('no_commits', `${branch} has no commits yet. Commit the work first.`);
  return { branch, commit };
}

/** Undefined if there is no such ref. */
export function commitAt(common: string, ref: string): string | undefined {
  const commit = readPlain(join(common, ref), POINTER_BYTES)?.trim() ?? packed(common, ref);
  return OBJECT_ID.test(commit) ? commit : undefined;
}

function packed(common: string, ref: string): string {
  const text = readPlain(join(common, 'packed-refs')) ?? '';
  const end = text.indexOf(` ${ref}\n`);
  return end < 0 ? '' : text.slice(text.lastIndexOf('\n', end) + 1, end);
}
