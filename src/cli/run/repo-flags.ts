import { resolve } from 'node:path';
import type { Command } from 'commander';
import { Failure } from '../../protocol/failure.ts';

export interface RepoFlags {
  repo?: string;
  ensureCheckout?: string;
}

export function withRepoFlags(command: Command): Command {
  return command
    .option('--repo <DIR>', 'open this repository to tasks, as `gangway allow --repo` does')
    .option('--ensure-checkout <URL>', "first clone it from here if it is missing, with git's own credentials");
}

/** With whole paths, since a daemon or a service starts in another folder. Changes nothing. */
export async function repoFlagsOf({ repo, ensureCheckout }: RepoFlags): Promise<RepoFlags> {
  if (repo === undefined && ensureCheckout === undefined) return {};
  if (!repo) throw new Failure('usage', "Name the repository's folder, with --repo DIR.");
  if (ensureCheckout === '') throw new Failure('usage', '--ensure-checkout is empty. Give the URL to clone.');
  const { expandHome } = await import('../../process/folders.ts');
  const { isRemoteUrl, refuseLogin } = await import('../../device/rights/allow.ts');
  const whole = (path: string) => resolve(expandHome(path));
  return {
    repo: whole(repo),
    ensureCheckout:
      ensureCheckout && (isRemoteUrl(ensureCheckout) ? refuseLogin(ensureCheckout) : whole(ensureCheckout)),
  };
}

export function repoArgs({ repo, ensureCheckout }: RepoFlags): string[] {
  return [...(repo ? [`--repo=${repo}`] : []), ...(ensureCheckout ? [`--ensure-checkout=${ensureCheckout}`] : [])];
}
