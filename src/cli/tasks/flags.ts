import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { findRepository } from '../../device/git/repository.ts';
import { isRemoteUrl } from '../../device/rights/allow.ts';
import { findHome } from '../../home/paths.ts';
import { existingFolder, expandHome } from '../../process/folders.ts';
import { Failure } from '../../protocol/failure.ts';
import { Priority } from '../../protocol/tasks.ts';
import { localDeviceOf, withFolderAllowed } from '../agent-folder.ts';
import { collect } from '../help.ts';
import type { HubClient } from '../hub-client.ts';

export interface SpecFlags {
  repo?: string;
  base?: string;
  verify?: string[];
  priority?: Priority;
}

export function withSpecFlags(command: Command): Command {
  return command
    .option('--repo <DIR|URL>', "the repository (default: the agent's folder); a folder on this device is also allowed")
    .option('--base <BRANCH>', "the branch to start from and merge into (default: the repository's)")
    .option('--verify <CMD>', "a command that must exit 0; may be repeated (default: the agent's)", collect)
    .addOption(new Option('--priority <P>', 'its place in the queue (default: normal)').choices(Priority.options));
}

/** Saves something that names a repository for an agent. A folder on the caller's device here is allowed, unless that fails. */
export async function saveWithRepo<T>(
  hub: HubClient,
  agentRef: string,
  repo: string | undefined,
  save: (repo: string | undefined) => Promise<T>,
): Promise<T> {
  if (!repo || isRemoteUrl(repo)) return save(repo);
  const [{ agents }, local] = await Promise.all([hub.call('GET /agents', {}), localDeviceOf(hub)]);
  const agent = agents.find(({ id, name }) => id === agentRef || name === agentRef.replace(/^@/, '').toLowerCase());
  // The hub has the words for an agent that it does not know.
  if (!agent) return save(repo);
  const devices = [agent.device, ...agent.pool].map(({ id }) => id);
  const whole = isAbsolute(repo) || repo.startsWith('~/');
  if (!local || !devices.includes(local.id)) {
    if (whole) return save(repo);
    const mend = "Give the folder's whole path there, or the repository's URL";
    throw new Failure('usage', `--repo ${repo}: @${agent.name} runs on ${agent.device.label}, not here. ${mend}.`);
  }
  const folder = resolve(expandHome(repo));
  if (whole && devices.length > 1 && !existsSync(folder)) return save(repo);
  if (!local.isMine) return save(folder);
  const { top } = findRepository(existingFolder(folder));
  return withFolderAllowed(findHome(process.env), top, false, save);
}
