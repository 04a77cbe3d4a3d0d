import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import { readPlain } from '../held-files.ts';
import { defaultBranches } from './branches.ts';
import { takeObjects } from './objects.ts';
import { addOrigin, askRemote, type Remote, readGitConfig, remoteUrl } from './remote.ts';
import { checkedOut, type Repository } from './repository.ts';
import { gitOutput, type Run } from './run.ts';

const SHOWN_COMMITS = 100;
const TRANSFER_MS = 600_000;

/** An empty private folder for a bare repository, and how to run git on it. */
export interface Stage {
  gitDir: string;
  run: Run;
  /** Where the agent can write. */
  writable: string[];
  /** In a task: the objects that the worktree borrows. */
  lender?: string;
  signal: AbortSignal;
}

/** One commit on its way to a remote. What the agent does to its repository from here on changes none of it. */
export interface Outgoing {
  remote: Remote;
  branch: string;
  commit: string;
  /** The branch's commit on the remote, if it is there. */
  tip?: string;
  /** The remote's default branch. */
  base?: string;
  /** The commits that the remote's copy of `other` lacks (all its branches', if there is none), newest first. */
  commitsBeyond(other: string | undefined): Promise<string[]>;
}

export async function stageBranch(
  repository: Repository,
  { gitDir, run, writable, lender, signal }: Stage,
): Promise<Outgoing> {
  const { branch, commit } = checkedOut(repository);
  const format = commit.length === 64 ? ['--object-format=sha256'] : [];
  await gitOutput(run, ['init', '--bare', '--template=', ...format], 'Cannot prepare the push.');
  const remote = await addOrigin(
    run,
    gitDir,
    remoteUrl(await readGitConfig(run, repository), repository.top, branch),
    writable,
  );
  const { tips, base } = await askRemote(run, remote);

  if ((base ? [base] : defaultBranches(repository.top)).some((name) => name.toLowerCase() === branch.toLowerCase())) {
    const mend = 'Put the work on a branch of its own with `git switch -c NAME`.';
    throw new Failure('default_branch', `${branch} is the default branch of ${remote.url}. ${mend}`);
  }
  if (tips.size === 0 && !remote.local) {
    const cause = `${remote.url} is empty, so ${branch} would become its default branch`;
    throw new Failure('default_branch', `${cause}. Its owner must push the first branch.`);
  }

  await takeObjects(join(repository.common, 'objects'), join(gitDir, 'objects'), signal);
  if (lender) writeFileSync(join(gitDir, 'objects', 'info', 'alternates'), lender);
  const shallow = readPlain(join(repository.common, 'shallow'));
  if (shallow) writeFileSync(join(gitDir, 'shallow'), shallow);
  const unreadable = existsSync(join(repository.common, 'objects', 'info', 'alternates'))
    ? 'The repository borrows objects from another, which Gangway does not read. Run `git repack -a -d` in it.'
    : `The commits of ${branch} cannot be read. Check the repository with \`git fsck\`.`;
  // Git refuses to point a branch at anything but a commit that it has.
  await gitOutput(run, ['update-ref', 'refs/heads/outgoing', commit], unreadable);

  // Without the remote's newer commits, git could not tell which of ours it has already.
  for (const name of [base, branch]) {
    const tip = name && tips.get(name);
    if (!tip || (await run('git', ['cat-file', '-e', tip])).ok) continue;
    const args = ['fetch', ...remote.reading, '--no-tags', '--no-recurse-submodules', 'origin', `refs/heads/${name}`];
    await run('git', args, { ms: TRANSFER_MS });
  }

  async function commitsBeyond(other: string | undefined): Promise<string[]> {
    const known = [...tips].filter(([name]) => !other || name === other).map(([, tip]) => `^${tip}\n`);
    const list = (...flags: string[]) =>
      gitOutput(run, ['rev-list', '--ignore-missing', ...flags, commit, '--stdin'], unreadable, {
        input: known.join(''),
      });
    const lines = (await list('--oneline', `--max-count=${SHOWN_COMMITS}`)).split('\n').filter(Boolean);
    const more = lines.length < SHOWN_COMMITS ? 0 : Number(await list('--count')) - SHOWN_COMMITS;
    return [...lines.map((line) => clip(line, LIMITS.titleChars)), ...(more > 0 ? [`and ${more} more`] : [])];
  }
  return { remote, branch, commit, tip: tips.get(branch), base, commitsBeyond };
}

export async function pushBranch(
  run: Run,
  { remote, branch, commit }: Pick<Outgoing, 'remote' | 'branch' | 'commit'>,
): Promise<void> {
  const only = ['--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
  const args = ['push', '--porcelain', ...only, ...remote.pushing, 'origin', `${commit}:refs/heads/${branch}`];
  const { ok, stdout, stderr } = await run('git', args, { ms: TRANSFER_MS });
  if (ok) return;
  const refusal = /^!\t.*\t(.*)$/m.exec(stdout)?.[1] ?? '';
  if (/non-fast-forward|fetch first/.test(refusal)) {
    const mend = 'A push is never forced: merge them in, or use a new branch.';
    throw new Failure('push_rejected', `${branch} on ${remote.url} has commits that this one lacks. ${mend}`);
  }
  throw new Failure('push_rejected', `${remote.url} did not take ${branch}. Git said: ${refusal}\n${stderr}`);
}

export interface PullRequest {
  title: string;
  body: string;
  draft: boolean;
}

export async function needGh(run: Run): Promise<void> {
  await run('gh', ['--version']).catch((error: unknown) => {
    if (codeOf(error) !== 'spawn_failed') throw error;
    const mend = 'Its owner can install the GitHub CLI and run `gh auth login`. Pushing works without it.';
    throw new Failure('no_gh', `The device has no \`gh\` command. ${mend}`);
  });
}

/** For a branch that has been pushed. Gives its URL. */
export async function createPullRequest(run: Run, branch: string, base: string, request: PullRequest): Promise<string> {
  const flags = [`--head=${branch}`, `--base=${base}`, `--title=${request.title}`, '--body-file=-'];
  const args = ['pr', 'create', ...flags, ...(request.draft ? ['--draft'] : [])];
  const { ok, stdout, stderr } = await run('gh', args, { input: request.body });
  const url = ok ? stdout.trim() : /already exists:\s+(https:\S+)/.exec(stderr)?.[1];
  if (!url) throw new Failure('pr_failed', `${branch} is pushed, but gh opened no pull request. It said: ${stderr}`);
  return url;
}
