import { existsSync, lstatSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure } from '../../protocol/failure.ts';
import type { Device } from '../device.ts';
import { addOrigin, flagsForPath, type GitConfig, type Remote, readGitConfig, remoteUrl } from '../git/remote.ts';
import { commitAt, type Repository } from '../git/repository.ts';
import { commandIn, gitOutput, type Run, runnerFor } from '../git/run.ts';
import { readPlain } from '../held-files.ts';

export type Premises = Pick<Device, 'home' | 'env'>;

/**
 * Where the device runs git on a repository: a git directory of our own over that repository's objects. Git never
 * reads the repository's config or hooks, which an agent may have written.
 */
export class Stand {
  readonly run: Run;
  readonly gitDir: string;
  readonly objects: string;
  private readonly writable: string[];
  private settings?: Promise<GitConfig>;
  private remote?: Promise<Remote>;

  private constructor(
    { home, env }: Premises,
    readonly repository: Repository,
    signal: AbortSignal,
  ) {
    this.objects = objectsOf(repository);
    this.gitDir = mkdtempSync(join(home.scratch, 'git-'));
    this.writable = [repository.top, home.root];
    this.run = runnerFor(this.gitDir, env, this.writable, signal);
    layOut(this.gitDir, repository, 'stand');
    symlinkSync(this.objects, join(this.gitDir, 'objects'), 'junction');
  }

  static async over<T>(
    premises: Premises,
    repository: Repository,
    signal: AbortSignal,
    work: (stand: Stand) => Promise<T>,
  ): Promise<T> {
    const stand = new Stand(premises, repository, signal);
    try {
      return await work(stand);
    } finally {
      void rm(stand.gitDir, { recursive: true, force: true }).catch(() => {});
    }
  }

  git(args: string[], options?: Parameters<Run>[2]): Promise<string> {
    return gitOutput(this.run, args, `\`git ${commandIn(args)}\` failed on ${this.repository.top}.`, options);
  }

  config(): Promise<GitConfig> {
    this.settings ??= readGitConfig(this.run, this.repository);
    return this.settings;
  }

  /** Rejects with the code `no_remote` if the repository has none. */
  origin(branch: string): Promise<Remote> {
    this.remote ??= this.config().then((config) =>
      addOrigin(this.run, this.gitDir, remoteUrl(config, this.repository.top, branch), this.writable),
    );
    return this.remote;
  }

  branch(name: string): string | undefined {
    return commitAt(this.repository.common, `refs/heads/${name}`);
  }

  /** Tells git of a commit that is here, so that it neither fetches nor checks what lies behind it. */
  know(commit: string | undefined): void {
    if (commit) writeRef(this.gitDir, `refs/known/${commit}`, commit);
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || (await this.run('git', ['merge-base', '--is-ancestor', ancestor, commit])).ok;
  }

  /** Moves, makes or (with no `to`) deletes a branch of the repository, if it is still at `from`. */
  async moveBranch(
    name: string,
    from: string | undefined,
    to: string | undefined,
    checkedOut = false,
  ): Promise<boolean> {
    const ref = `refs/heads/${name}`;
    const rules = [
      'receive.denyNonFastForwards=false',
      'receive.denyDeletes=false',
      'receive.denyDeleteCurrent=refuse',
    ];
    const { pushing } = flagsForPath(...rules, ...(checkedOut ? ['receive.denyCurrentBranch=ignore'] : []));
    const only = [
      '--no-verify',
      '--no-follow-tags',
      '--no-signed',
      '--recurse-submodules=no',
      `--force-with-lease=${ref}:${from ?? ''}`,
    ];
    return (
      await this.run('git', ['push', '--quiet', ...only, ...pushing, this.repository.common, `${to ?? ''}:${ref}`])
    ).ok;
  }
}

/** All of a git directory but its objects. It saves starting `git init`. */
export function layOut(gitDir: string, { common }: Repository, branch: string, config = ''): void {
  const sha256 = /^\s*objectformat\s*=\s*sha256/im.test(readPlain(join(common, 'config')) ?? '');
  const format = sha256
    ? '[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n'
    : '[core]\n\trepositoryformatversion = 0\n';
  mkdirSync(join(gitDir, 'refs'), { recursive: true });
  writeFileSync(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`);
  writeFileSync(join(gitDir, 'config'), format + config);
  const shallow = readPlain(join(common, 'shallow'));
  if (shallow) writeFileSync(join(gitDir, 'shallow'), shallow);
}

export function writeRef(gitDir: string, ref: string, commit: string): void {
  mkdirSync(dirname(join(gitDir, ref)), { recursive: true });
  writeFileSync(join(gitDir, ref), `${commit}\n`);
}

/** An agent that can write here could otherwise have a worktree made from another repository's objects. */
export function objectsOf({ top, common }: Repository): string {
  const objects = join(common, 'objects');
  const linked = [objects, join(objects, 'pack')].some((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  if (linked || existsSync(join(objects, 'info', 'alternates'))) {
    throw new Failure(
      'bad_repository',
      `${top} borrows its objects from elsewhere. Use a full clone, or run \`git repack -a -d\` there and delete objects/info/alternates.`,
    );
  }
  if (existsSync(join(common, 'reftable'))) {
    throw new Failure(
      'reftable',
      `${top} keeps its refs in a reftable. Convert it with \`git refs migrate --ref-format=files\`.`,
    );
  }
  if (/^\s*(promisor\s*=\s*true|partialclone\s*=)/im.test(readPlain(join(common, 'config')) ?? '')) {
    throw new Failure(
      'bad_repository',
      `${top} is a partial clone, whose missing files a worktree could not fetch. Use a clone made without --filter.`,
    );
  }
  if (!existsSync(objects)) throw new Failure('no_repository', `${top} is no longer a git repository.`);
  return objects;
}
