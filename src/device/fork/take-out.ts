import { join } from 'node:path';
import { type Home, makePrivateFolder } from '../../home/paths.ts';
import { existingFolder, realPath } from '../../process/folders.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { factsOf } from '../../protocol/harnesses.ts';
import { HistoryHarness } from '../../protocol/history.ts';
import type { SavedSession } from '../warm/session-store.ts';
import { CARRIERS } from './carriers.ts';

/**
 * Copies a Gangway session into the person's own store. The harness in the sandbox could write in the session's state
 * folder, so no harness outside one is ever pointed at it.
 */
export async function takeOut(home: Home, env: NodeJS.ProcessEnv, saved: SavedSession) {
  const { label } = factsOf(saved.harness);
  const { data: harness } = HistoryHarness.safeParse(saved.harness);
  if (!harness) {
    throw new Failure(
      'not_forkable',
      `This session is ${label}'s, and only those of Claude Code, Codex and OpenCode resume in a terminal. Go on with \`gangway ask\`.`,
    );
  }
  const carrier = CARRIERS[harness];
  const setup = { env, installs: home.harnesses, scratch: makePrivateFolder(home.scratch), opencode: {}, acp: {} };
  const program = await carrier.program(setup);
  if (!program) throw new Failure('harness_missing', `${label} was not found. \`gangway lanes\` says how to get it.`);
  const folder = existingFolder(saved.cwd ?? process.cwd());
  try {
    const path = await carrier.find(saved.id, join(realPath(home.sessions), saved.folder, 'state'), env);
    if (!path) throw new Error('its transcript is gone');
    return { harness, program, folder, id: await carrier.takeOut({ path, id: saved.id, cwd: folder }, program, setup) };
  } catch (error) {
    throw new Failure('not_forkable', `The session cannot be copied: ${messageOf(error)}. Go on with \`gangway ask\`.`);
  }
}
