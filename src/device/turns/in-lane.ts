import type { End } from '../../harness/driver.ts';
import { failed } from '../../harness/ending.ts';
import { codeOf, messageOf } from '../../protocol/failure.ts';
import type { HarnessProcess } from '../warm/harness-process.ts';
import type { Launch } from '../warm/launch.ts';
import type { Lease } from '../warm/pool.ts';
import { converse } from './converse.ts';
import type { Turn } from './turn.ts';

/** Runs a turn in one lane. When it settles, the process is idle and warm, or has ended with all that it started. */
export async function runInLane(turn: Turn, seat: string, launch: Launch): Promise<End> {
  let taken: Awaited<ReturnType<typeof take>>;
  try {
    // A process that dies as it starts has done nothing, so one more try is safe.
    taken = await take(turn, seat, launch).catch((error) =>
      codeOf(error) === 'harness_failed' ? take(turn, seat, launch) : Promise.reject(error),
    );
  } catch (error) {
    if (codeOf(error) === 'logged_out') return failed(messageOf(error), 'login');
    throw error;
  }
  const { lease, process } = taken;
  let end: End | undefined;
  try {
    end = await converse(turn, launch.terms, process, seat);
    return end;
  } finally {
    // Ending the process is what ends a command that is still running: after Stop, or left in the background.
    const keep = end?.status === 'done' && !turn.signal.aborted && !(await mayRunOn(process));
    if (!keep) await lease.release(false);
    if (process.acted.size > 0) {
      for (const notice of (await process.sandbox?.sweep()) ?? []) turn.reporter.notice(notice);
    }
    process.acted.clear();
    if (keep) await lease.release(true);
  }
}

async function take(turn: Turn, seat: string, launch: Launch): Promise<{ lease: Lease; process: HarnessProcess }> {
  const { position, heard } = turn.run.prompt;
  const lease = turn.device.pool.acquire(
    seat,
    launch,
    turn.resumption || turn.sequel ? position : heard,
    position === 1,
  );
  try {
    return { lease, process: await turn.unlessAborted(lease.process) };
  } catch (error) {
    void lease.release(false);
    throw error;
  }
}

async function mayRunOn({ acted, sandbox }: HarnessProcess): Promise<boolean> {
  return acted.has('shell') && ((await sandbox?.hasLeftovers()) ?? true);
}
