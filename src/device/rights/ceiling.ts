import { isInside } from '../../policy/paths.ts';
import { existingFolder, expandHome, holdsHome, realPath } from '../../process/folders.ts';
import { Mode, onlyForOwner, type Placement } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Run } from '../../protocol/link.ts';
import { shellWord } from '../../protocol/quote.ts';
import { configFor } from '../config/config.ts';
import type { Device } from '../device.ts';
import { misplacedSecret, missingSecrets, unaccepted } from '../mcp/pins.ts';

/** The real folder that an agent works in, if it has one. Throws a Failure, with the mend, when the ceiling says no. */
export function admit(
  device: Pick<Device, 'home' | 'settings'>,
  agent: Placement,
  requester?: Run['requester'],
  /** A task's folder, whose repository is judged apart. */
  worktree?: string,
): string | null {
  const { ceiling } = device.settings.config;
  const { requesters } = ceiling;
  if (
    requester &&
    !requester.ownsDevice &&
    requesters !== 'anyone' &&
    !(Array.isArray(requesters) && requesters.includes(requester.id))
  ) {
    throw refusal(`The device does not take requests from ${requester.name}`, `--requester ${requester.id}`);
  }
  if (requester && !requester.ownsDevice && agent.ownerOnly) {
    throw new Failure('not_allowed', onlyForOwner(agent.name));
  }
  if (agent.mode === 'assistant' && worktree)
    throw new Failure('not_allowed', `@${agent.name} is an assistant, which cannot work on a repository.`);
  if (agent.mode === 'assistant') return null;
  const own = configFor(device.settings.config, agent).cwd;
  const cwd = worktree ? null : (own ?? agent.cwd);
  if (agent.mode === 'coding' && !cwd && !worktree)
    throw new Failure('folder_missing', `@${agent.name} has no folder. Give it one.`);
  const folder = cwd && existingFolder(cwd);
  if (Mode.options.indexOf(agent.mode) > Mode.options.indexOf(ceiling.mode)) {
    throw refusal(`The device allows no mode above ${ceiling.mode}`, `--mode ${agent.mode}`);
  }
  if (folder && isInside(realPath(device.home.root), folder)) {
    throw new Failure('not_allowed', `${folder} holds Gangway's own state. Pick another folder.`);
  }
  // A folder that the device's own config names is allowed by that, unless it is as broad as the home folder.
  const named = folder && own && !holdsHome(folder);
  if (folder && !named && !ceiling.folders.some((allowed) => isInside(realPath(expandHome(allowed)), folder))) {
    throw refusal(`The device does not let agents work in ${folder}`, shellWord(folder));
  }
  admitServers(device, agent);
  return worktree ?? folder;
}

function admitServers({ settings }: Pick<Device, 'settings'>, { name, mcpServers }: Placement): void {
  const [misplaced] = mcpServers.flatMap((server) => misplacedSecret(server) ?? []);
  if (misplaced) throw new Failure('secret_misplaced', misplaced);
  const missing = missingSecrets(mcpServers, settings.secrets);
  if (missing.length > 0) {
    throw new Failure(
      'secret_missing',
      `The device has no secret ${missing.join(', ')}. Run \`gangway secret set ${missing[0]}\` there.`,
    );
  }
  const waiting = unaccepted(settings.config, mcpServers).map((server) => server.name);
  if (waiting.length > 0) {
    throw new Failure(
      'not_accepted',
      `The device's owner has not accepted the MCP server ${waiting.join(', ')}. Run \`gangway accept ${name}\` there.`,
    );
  }
}

function refusal(cause: string, mend: string): Failure {
  return new Failure('not_allowed', `${cause}. To allow it, run \`gangway allow ${mend}\` there.`);
}
