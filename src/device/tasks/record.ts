import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import type { Home } from '../../home/paths.ts';
import { realPath } from '../../process/folders.ts';
import { Grants, Id } from '../../protocol/agent.ts';
import { type AttemptRef, AttemptState, Commit } from '../../protocol/attempts.ts';
import { Failure } from '../../protocol/failure.ts';

/** What the device knows of an attempt. It lies beside the worktree, where no agent can write. */
const AttemptRecord = AttemptState.extend({
  task: Id,
  attempt: z.int(),
  title: z.string(),
  agent: Id,
  repository: z.object({ top: z.string(), own: z.string(), common: z.string(), url: z.string().optional() }),
  /** The worktree's own name for its branch. `branch` differs once the person has taken the first one over. */
  local: z.string(),
  /** Where the branch leaves the base. */
  fork: Commit,
  /** The base's newest commit, as the agent was last given it. */
  tip: Commit,
  grants: Grants,
  /** The position of the last prompt that was begun. */
  prompt: z.int(),
  outputs: z.array(z.string()),
  worktree: z.enum(['making', 'ready', 'removed']),
  usedAt: z.int(),
});
export type AttemptRecord = z.infer<typeof AttemptRecord>;

export function folderOf(home: Home, { task, attempt }: AttemptRef): string {
  return join(realPath(home.attempts), `${task}-${attempt}`);
}

export function readRecord(home: Home, ref: AttemptRef): Promise<AttemptRecord | undefined> {
  return parse(`${folderOf(home, ref)}.json`);
}

export async function recordOf(home: Home, ref: AttemptRef): Promise<AttemptRecord> {
  const record = await readRecord(home, ref);
  if (!record) throw new Failure('not_found', 'The device has no record of this attempt. Retry starts a new one.');
  return record;
}

export async function allRecords(home: Home): Promise<AttemptRecord[]> {
  const records: AttemptRecord[] = [];
  for (const name of await readdir(home.attempts).catch(() => [])) {
    const record = name.endsWith('.json') && (await parse(join(home.attempts, name)));
    if (record) records.push(record);
  }
  return records;
}

export function saveRecord(home: Home, record: AttemptRecord): Promise<void> {
  return writeFileAtomic(`${folderOf(home, record)}.json`, JSON.stringify(record), { mode: 0o600 });
}

function parse(path: string): Promise<AttemptRecord | undefined> {
  return readFile(path, 'utf8')
    .then((text) => AttemptRecord.parse(JSON.parse(text)))
    .catch(() => undefined);
}
