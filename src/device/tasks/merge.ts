import { appendFileSync, existsSync, lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fate, Landed } from '../../protocol/attempts.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { pushBranch } from '../git/outgoing.ts';
import { readPlain } from '../held-files.ts';
import { tipsOf } from './base.ts';
import type { AttemptRecord } from './record.ts';
import type { Stand } from './stand.ts';
import { carriedSettings } from './worktree.ts';

const PUSH_TRIES = 5;
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** Merges the attempt into its base. Doing it again does nothing, and it overwrites nothing that is uncommitted. */
export async function merge(stand: Stand, record: AttemptRecord, push: boolean): Promise<Landed> {
  const { base } = record;
  appendFileSync(join(stand.gitDir, 'config'), await carriedSettings(stand));
  for (let tries = 1; ; tries++) {
    const { newest, local, remote, stale } = await tipsOf(stand, base);
    if (push && stale) throw new Failure('git_failed', `The remote cannot be reached, so nothing was merged. ${stale}`);
    if (push && local && remote && newest !== remote) {
      throw new Failure(
        'unpushed',
        `${base} in ${record.repository.top} has commits that are not on the remote. Push those yourself first, or merge without pushing.`,
      );
    }
    const made = await mergeCommit(stand, record, newest);
    if (Array.isArray(made))
      return {
        detail: `It conflicts with ${base}. Hand it back to be brought up to date.`,
        conflicts: made.slice(0, 100),
      };
    const checkout = local === made ? undefined : await checkoutOf(stand, record, local, made);
    if (push && remote !== made) {
      try {
        await pushBranch(stand.run, { remote: await stand.origin(base), branch: base, commit: made });
      } catch (error) {
        // Another device may have pushed its own merge meanwhile.
        if (codeOf(error) !== 'push_rejected' || tries >= PUSH_TRIES || (await tipsOf(stand, base)).remote === remote)
          throw error;
        continue;
      }
    }
    await checkout?.(local, made);
    if (local !== made && !(await stand.moveBranch(base, local, made, checkout !== undefined))) {
      await checkout?.(made, local);
      throw new Failure('conflict', `${base} has changed meanwhile. Try again.`);
    }
    return { detail: `Merged into ${base} as ${made.slice(0, 10)}${push ? ', and pushed' : ''}.`, conflicts: [] };
  }
}

/** Also when it was squashed or rebased on its way in. */
export async function fateOf(
  stand: Stand,
  { head, commits, fork, worktree }: AttemptRecord,
  tips: string[],
): Promise<Fate> {
  for (const tip of commits > 0 ? tips.filter((one) => one !== fork) : []) {
    if (await stand.contains(tip, head)) return 'merged';
    const [merged, trees] = await Promise.all([
      stand.run('git', ['merge-tree', '--write-tree', tip, head]),
      stand.git(['rev-parse', ...[tip, head, fork].map((commit) => `${commit}^{tree}`)]),
    ]);
    const [ofTip, ofHead, ofFork] = trees.split('\n');
    if (merged.ok && merged.stdout.trim() === ofTip && ofHead !== ofFork) return 'merged';
  }
  return worktree === 'removed' ? 'unmerged' : 'open';
}

/** The commit that has both, or the files that conflict. */
async function mergeCommit(
  stand: Stand,
  { head, title, branch }: AttemptRecord,
  tip: string,
): Promise<string | string[]> {
  if (await stand.contains(tip, head)) return tip;
  if (await stand.contains(head, tip)) return head;
  const { ok, stdout, stderr } = await stand.run('git', [
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    tip,
    head,
  ]);
  const [tree, ...conflicts] = stdout.split('\0').filter(Boolean);
  if (!tree || (!ok && conflicts.length === 0))
    throw new Failure(
      'git_failed',
      `It could not be merged, which takes git 2.38 or newer. Git said: ${stderr || stdout}`,
    );
  if (!ok) return conflicts;
  const known = (await stand.run('git', ['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'])).ok;
  const identity = known ? [] : ['-c', 'user.name=Gangway', '-c', 'user.email=gangway@localhost'];
  return stand.git([...identity, 'commit-tree', '-p', tip, '-p', head, tree], {
    input: `Merge ${branch}\n\n${title}\n`,
  });
}

type Move = (from: string | undefined, to: string | undefined) => Promise<unknown>;

/** If the base is checked out: how to move that checkout, once it is known that no uncommitted work is in the way. */
async function checkoutOf(
  stand: Stand,
  { base, repository }: AttemptRecord,
  from: string | undefined,
  to: string,
): Promise<Move | undefined> {
  const { top, own, common, url } = repository;
  if (url) return async () => {};
  const linked = existsSync(join(common, 'worktrees'))
    ? readdirSync(join(common, 'worktrees')).map((name) => join(common, 'worktrees', name))
    : [];
  const holder = [common, ...linked].find(
    (gitDir) => readPlain(join(gitDir, 'HEAD'))?.trim() === `ref: refs/heads/${base}`,
  );
  if (!holder || !from) return undefined;
  const refuse = (cause: string): Failure =>
    new Failure(
      'checkout_busy',
      `${cause}, so nothing was merged. Commit or stash that, or switch to another branch there, and merge again.`,
    );
  if (holder !== own) throw refuse(`${base} is checked out in another worktree of ${top}`);
  if (UNDER_WAY.some((name) => existsSync(join(own, name)))) throw refuse(`A merge or a rebase is under way in ${top}`);
  if (
    (await stand.config()).some(
      ([key, value]) => key.startsWith('filter.') || (key.endsWith('sparsecheckout') && value !== 'false'),
    )
  ) {
    throw refuse(`${top} has a filter or a sparse checkout in its config, which Gangway does not run`);
  }
  const env = { GIT_WORK_TREE: top, GIT_INDEX_FILE: join(own, 'index') };
  // Git itself would write over a file that is ignored.
  const added = await stand.git(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=A', from, to]);
  const deleted = new Set(
    (await stand.git(['diff-tree', '-r', '-t', '-z', '--name-only', '--diff-filter=D', from, to])).split('\0'),
  );
  const inTheWay = added
    .split('\0')
    .filter(Boolean)
    .find((path) => isTaken(top, path, deleted));
  if (inTheWay) throw refuse(`${join(top, inTheWay)} is there already, and is not committed`);
  await stand.run('git', ['update-index', '-q', '--ignore-submodules', '--refresh'], { env });
  const move = ['read-tree', '-u', '-m', '--no-recurse-submodules'];
  const { ok, stderr } = await stand.run('git', [...move, '--dry-run', from, to], { env });
  if (!ok)
    throw refuse(`Uncommitted work in ${top} is in the way (${stderr.replace(/^error: |\. Cannot merge\.$/g, '')})`);
  return (a = from, b = from) => stand.git([...move, a, b], { env });
}

/** Something lies where the path, or a folder on its way, must go. */
function isTaken(top: string, path: string, deleted: Set<string>): boolean {
  for (let part = path; part !== '.'; part = dirname(part)) {
    let stats: ReturnType<typeof lstatSync>;
    try {
      stats = lstatSync(join(top, part), { throwIfNoEntry: false });
    } catch {
      // A file lies further up.
    }
    if (!stats) continue;
    if (!stats.isDirectory()) return !deleted.has(part);
    return part === path && readdirSync(join(top, part)).some((name) => isTaken(top, `${part}/${name}`, deleted));
  }
  return false;
}
