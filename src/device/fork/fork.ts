import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { makePrivateFolder } from '../../home/paths.ts';
import { newId } from '../../home/tokens.ts';
import { isInside } from '../../policy/paths.ts';
import { existingFolder, expandHome, realPath } from '../../process/folders.ts';
import type { Placement } from '../../protocol/agent.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import type { RelayInput } from '../../protocol/link.ts';
import { shellWord } from '../../protocol/quote.ts';
import type { Device } from '../device.ts';
import { admit } from '../rights/ceiling.ts';
import { loadSession, saveSession, seatOf } from '../warm/session-store.ts';
import { CARRIERS } from './carriers.ts';

/** Where a session lies, and which agents could carry it on. Rejects, with the mend, when no agent could. */
export async function prospectOf(device: Device, key: string) {
  const { session, ...source } = await (await device.history.shared()).locate(key);
  const { ceiling, opencode } = device.settings.config;
  if (session.parent)
    throw new Failure('not_forkable', "This is a sub-agent's session. Continue the session that started it.");
  if (!session.folder) throw new Failure('not_forkable', 'This session names no folder. Resume it in a terminal.');
  if (source.harness === 'opencode' && opencode.serverUrl) {
    throw new Failure(
      'not_forkable',
      "This device uses your own OpenCode server, whose database Gangway puts no copy in. Remove opencode.serverUrl from the device's config.",
    );
  }
  const folder = existingFolder(session.folder);
  const agents = device.agents
    .filter((agent) => agent.harnesses[0]?.harness === source.harness && folderOf(device, agent) === folder)
    .map(({ id }) => id);
  const allowed =
    ceiling.mode === 'coding' && ceiling.folders.some((top) => isInside(realPath(expandHome(top)), folder));
  if (agents.length === 0 && !allowed) {
    throw new Failure(
      'not_allowed',
      `The device does not let agents work in ${folder}. To allow it, run \`gangway allow ${shellWord(folder)}\` there.`,
    );
  }
  return { ...source, folder, agents };
}

function folderOf(device: Device, agent: Placement): string | null {
  try {
    return admit(device, agent);
  } catch {
    return null;
  }
}

/** Gives a seat that has no session a copy of one of the owner's. */
export async function fork(device: Device, { session, agent, conversation }: RelayInput<'fork'>): Promise<void> {
  const { harness, path, id: original, folder: cwd, agents } = await prospectOf(device, session);
  const seat = seatOf(conversation, agent);
  if (!agents.includes(agent) || (await loadSession(device.home, seat)))
    throw new Failure('conflict', 'The agent or the conversation has changed meanwhile. Try again.');
  const folder = newId('ses');
  const root = join(device.home.sessions, folder);
  try {
    const state = makePrivateFolder(join(root, 'state'));
    const id = await CARRIERS[harness].bringIn({ path: realPath(path), id: original, cwd }, state);
    await saveSession(device.home, seat, {
      harness,
      id,
      folder,
      cwd,
      forked: true,
      heard: 0,
      memory: '',
      standing: [],
    });
  } catch (error) {
    await rm(root, { recursive: true, force: true });
    throw new Failure('not_forkable', `${session} cannot be copied: ${messageOf(error)}. Resume it in a terminal.`);
  }
}
