import { existsSync } from 'node:fs';
import { readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import type { Home } from '../../home/paths.ts';
import { Id } from '../../protocol/agent.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/**
 * Which harness session a seat has. It is kept here and not on the hub: a hub that could name a session could resume
 * one of the owner's own.
 */
const SavedSession = z.object({
  harness: z.string(),
  id: z.string(),
  /** The name of the folder, beside this file, that holds the session's attachments and harness state. */
  folder: Id,
  /** The position of the last prompt that it got. */
  heard: z.int(),
  /** The digest of the workspace's memory as it was last told. */
  memory: z.string(),
  /** Digests of what has been allowed for the conversation. */
  standing: z.array(z.string()),
});
export type SavedSession = z.infer<typeof SavedSession>;

export function seatOf(conversation: string, agent: string): string {
  return `${conversation}.${agent}`;
}

/** Undefined when there is none, or it is damaged: either way the seat starts a new session. */
export function loadSession(home: Home, seat: string): Promise<SavedSession | undefined> {
  return readFile(join(home.sessions, `${seat}.json`), 'utf8')
    .then((text) => SavedSession.parse(JSON.parse(text)))
    .catch(() => undefined);
}

export async function saveSession(home: Home, seat: string, session: SavedSession): Promise<void> {
  await writeFileAtomic(join(home.sessions, `${seat}.json`), JSON.stringify(session), { mode: 0o600 });
  // So that the folder is pruned with its file, and no sooner.
  await utimes(join(home.sessions, session.folder), new Date(), new Date());
}

/** Forgets sessions, and deletes attachments, that nothing has touched for a month. The hub can seed a new session. */
export async function pruneSessions(home: Home): Promise<void> {
  for (const name of await readdir(home.sessions)) {
    const path = join(home.sessions, name);
    const info = await stat(path).catch(() => undefined);
    if (!info || info.mtimeMs > Date.now() - KEPT_MS) continue;
    // What the sandbox moved out of a folder may be the person's own work.
    const parts = existsSync(join(path, 'quarantine')) ? ['state', 'attachments'] : [''];
    for (const part of parts) await rm(join(path, part), { recursive: true, force: true });
  }
}

/** The ids of the harness sessions that seats have. */
export async function ownSessionIds(home: Home): Promise<Set<string>> {
  const names = await readdir(home.sessions).catch(() => []);
  const seats = names.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length));
  const ids = new Set<string>();
  for (const seat of seats) ids.add((await loadSession(home, seat))?.id ?? '');
  return ids;
}
