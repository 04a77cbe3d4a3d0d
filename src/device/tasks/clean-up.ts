import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { childEnvironment } from '../../process/environment.ts';
import { outputOf } from '../../process/output.ts';
import { DAY_MS } from '../../protocol/days.ts';
import type { Device } from '../device.ts';
import { closedTerms } from '../rights/terms.ts';
import { fateOf } from './merge.ts';
import { type AttemptRecord, allRecords, folderOf, readRecord, saveRecord } from './record.ts';
import { removeFolder } from './remove.ts';
import { snapshot } from './snapshot.ts';
import { Stand } from './stand.ts';
import { fetchBack } from './worktree.ts';

/** Removes the worktrees that are too old, and then the oldest of the rest until they fit. Their branches stay. */
export async function cleanUp(device: Device, signal: AbortSignal): Promise<void> {
  const { keepDays, keepGb } = device.settings.config.tasks;
  const records = (await allRecords(device.home))
    .filter(({ worktree }) => worktree !== 'removed')
    .sort((a, b) => b.usedAt - a.usedAt);
  let room = keepGb * 2 ** 20;
  for (const listed of records) {
    const folder = folderOf(device.home, listed);
    room -= await kilobytesIn(folder, device.env);
    if (room >= 0 && listed.usedAt > Date.now() - keepDays * DAY_MS) continue;
    const lock = device.locks.take({ seat: folder, folder });
    try {
      const record = lock.blocked ? undefined : await readRecord(device.home, listed);
      if (record) await retire(device, record, signal);
    } catch (err) {
      device.log.warn({ err, folder }, 'kept a worktree');
    } finally {
      lock.release();
    }
  }
}

/** Only once all that it holds, ignored files aside, is on the attempt's branch. */
async function retire(device: Device, before: AttemptRecord, signal: AbortSignal): Promise<void> {
  const folder = folderOf(device.home, before);
  let record = before;
  if (record.worktree === 'ready' && existsSync(folder)) {
    const terms = await closedTerms(device, folder, join(record.repository.common, 'objects'));
    const permit = async () => ({ allow: false, message: 'No turn is running.' }) as const;
    const { head, more } = await snapshot(
      { device, folder, terms, agent: record.agent, env: {}, permit, notice() {} },
      record,
      signal,
    );
    record = await Stand.over(device, record.repository, signal, async (stand) => {
      const base = stand.branch(before.base);
      // A branch that was merged and then deleted is not to come back.
      const over =
        head === before.head &&
        base &&
        !stand.branch(before.branch) &&
        (await fateOf(stand, before, [base])) === 'merged';
      return over ? before : fetchBack(stand, folder, before, head, signal);
    });
    await saveRecord(device.home, record);
    if (more)
      return device.log.info({ folder }, 'kept a worktree that has a stash, another branch or a repository in it');
  }
  await removeWorktree(device, record);
}

export async function removeWorktree({ home }: Device, record: AttemptRecord): Promise<void> {
  const folder = folderOf(home, record);
  await saveRecord(home, { ...record, worktree: 'removed' });
  await removeFolder(folder);
  if (!existsSync(join(`${folder}.own`, 'quarantine'))) await removeFolder(`${folder}.own`);
}

/** Zero where there is no `du`. */
async function kilobytesIn(folder: string, env: NodeJS.ProcessEnv): Promise<number> {
  const command = { file: 'du', args: ['-sk', folder], cwd: '/', env: childEnvironment(env) };
  return Number.parseInt((await outputOf(command, 120_000).catch(() => ({ stdout: '' }))).stdout, 10) || 0;
}
