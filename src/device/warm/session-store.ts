import { existsSync } from 'node:fs';
import { appendFile, readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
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
  /** Where the harness works. */
  cwd: z.string().optional(),
  /** It began as a copy of a session that was run by hand, so the hub's messages cannot stand in for it. */
  forked: z.boolean().optional(),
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

/** The sessions that a conversation has on this device, by agent. Of a task's attempts, the latest. */
export async function sessionsOf(home: Home, conversation: string): Promise<Map<string, SavedSession>> {
  const names = await readdir(home.sessions).catch(() => []);
  const sessions = new Map<string, SavedSession>();
  for (const name of names.sort(new Intl.Collator('en', { numeric: true }).compare)) {
    const [, seat = '', id, agent = ''] = /^((\w+)(?:-\d+)?\.(\w+))\.json$/.exec(name) ?? [];
    const saved = id === conversation && (await loadSession(home, seat));
    if (saved) sessions.set(agent, saved);
  }
  return sessions;
}

/** An id a line. It only grows, since a harness keeps a session long after its seat has gone. */
const ownList = (home: Home): string => join(home.device, 'own-sessions');

/** For a session that its harness may keep in the person's own store, before it has a message. */
export function noteOwnSession(home: Home, id: string): Promise<void> {
  return appendFile(ownList(home), `\n${id}`, { mode: 0o600 });
}

const lastRead = new WeakMap<Home, { size: number; ids: Set<string> }>();

/** The sessions that Gangway has made in the person's own stores. While there is no new one, it costs one `stat`. */
export async function ownSessionIds(home: Home): Promise<Set<string>> {
  const size = (await stat(ownList(home)).catch(() => undefined))?.size ?? 0;
  const known = lastRead.get(home);
  if (known?.size === size) return known.ids;
  const ids = new Set(size > 0 ? (await readFile(ownList(home), 'utf8')).split('\n').filter(Boolean) : []);
  lastRead.set(home, { size, ids });
  return ids;
}
