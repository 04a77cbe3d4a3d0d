import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../home/paths.ts';
import type { Grant } from '../../protocol/agent.ts';
import type { TaskBrief } from '../../protocol/attempts.ts';
import { Failure } from '../../protocol/failure.ts';
import { readPlain } from '../held-files.ts';
import type { Turn } from '../turns/turn.ts';
import { tipsOf, usualBase } from './base.ts';
import { type AttemptRecord, folderOf, readRecord, saveRecord } from './record.ts';
import { cloneIfMissing, type Source } from './source.ts';
import { Stand } from './stand.ts';
import { copyIgnored, makeWorktree } from './worktree.ts';

const SLOW_MS = 1_000;

/**
 * The attempt's record and worktree, made or taken up. Its `worktree` is `making` until the set-up has run. Throws a
 * Failure with the code `spoilt` when it cannot safely go on.
 */
export async function openAttempt(
  turn: Turn,
  task: TaskBrief,
  source: Source,
  grants: Grant[],
): Promise<AttemptRecord> {
  const { device, run, reporter, signal } = turn;
  const ref = { task: task.id, attempt: task.attempt };
  makePrivateFolder(device.home.attempts);
  const folder = folderOf(device.home, ref);
  const known = await readRecord(device.home, ref);
  const goesOn = known?.prompt === run.prompt.position;
  const changed = known
    ? whatChanged(known, source, folder, goesOn ? grants : undefined)
    : (task.begun || existsSync(folder)) && 'The device has lost its record of this attempt';
  if (changed) throw new Failure('spoilt', `${changed}, so a new attempt starts. The old branch is kept.`);
  if (known?.worktree === 'ready' && goesOn) return known;

  const doing =
    source.url && !existsSync(source.top) ? `Cloning ${task.repo}.` : 'Fetching the base and making the worktree.';
  const slow = setTimeout(() => reporter.wait('worktree', doing), SLOW_MS);
  try {
    await cloneIfMissing(device, source, signal);
    return await Stand.over(device, source, signal, async (stand) => {
      const base = known?.base ?? task.base ?? usualBase(stand, source.url !== undefined);
      const { newest: tip, stale } = await tipsOf(stand, base);
      if (stale) reporter.notice(`The remote could not be asked, so ${base} may be out of date. ${stale}`);
      const { settings: _, ...repository } = source;
      const local = branchOf(task, stand.branch('gangway') || base === 'gangway' ? 'gangway-' : 'gangway/');
      const record: AttemptRecord = {
        ...{
          ...ref,
          title: task.title,
          agent: run.agent.id,
          repository,
          base,
          local,
          branch: local,
          head: tip,
          fork: tip,
        },
        ...{ commits: 0, checks: [], outputs: [], verified: false, worktree: 'making' as const },
        ...known,
        ...{ tip, grants, usedAt: Date.now() },
        prompt: known?.prompt ?? 0,
      };
      if (record.worktree === 'ready') return record;
      record.worktree = 'making';
      await saveRecord(device.home, record);
      // The branch keeps the repository's own upkeep from deleting objects that the worktree borrows.
      const kept = stand.branch(record.branch) ? undefined : stand.moveBranch(record.branch, undefined, record.head);
      const [made] = await Promise.allSettled([makeWorktree(stand, folder, record), kept]);
      if (made.status === 'rejected') throw made.reason;
      const missing = source.url ? [] : copyIgnored(source.top, folder, source.settings.copy);
      if (missing.length > 0)
        reporter.notice(`The repository's checkout has no file ${missing.join(', ')} to copy in.`);
      if (existsSync(join(folder, '.gitmodules')))
        reporter.notice("The worktree's submodules are not checked out, so their folders are empty.");
      return record;
    });
  } finally {
    clearTimeout(slow);
    reporter.wait('worktree', null);
  }
}

/** `grants` are given when the work of an earlier prompt is to go on. */
function whatChanged(
  record: AttemptRecord,
  source: Source,
  folder: string,
  grants: Grant[] | undefined,
): string | undefined {
  if (record.repository.common !== source.common) return 'The task now leads to another repository';
  if (record.worktree !== 'ready') return undefined;
  const head = readPlain(join(folder, '.git/HEAD'))?.trim();
  if (!head) return 'Its worktree is gone';
  if (grants && head !== `ref: refs/heads/${record.local}`) return 'Its worktree is no longer on its branch';
  return grants && grants.join() !== record.grants.join() ? 'Its grants have changed' : undefined;
}

/** Git cannot have both a branch and a folder of branches by one name, hence `prefix`. */
function branchOf({ id, title, attempt }: TaskBrief, prefix: string): string {
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z0-9]+/g) ?? ['task'];
  return `${prefix}${words.slice(0, 5).join('-').slice(0, 40).replace(/-$/, '')}-${id.slice(-6)}${attempt > 1 ? `-${attempt}` : ''}`;
}
