import type { Firing } from '../../protocol/triggers.ts';
import type { Tx } from '../db/transact.ts';
import type { TimesAfter } from './cron.ts';
import { recordFiring } from './firings.ts';
import { launch } from './launch.ts';
import { lockTrigger, type TriggerRow } from './triggers.ts';

const LATE_MS = 60_000;
const STILL_OPEN = 'The last run, or a job of it, has not ended. Wait for it, or stop it.';

/** Runs a schedule that was due at `dueAt`, unless another process has, or it has been changed since. */
export async function runDue(tx: Tx, id: string, dueAt: number, timesAfter: TimesAfter): Promise<void> {
  const trigger = await lockTrigger(tx.db, id);
  if (!trigger) return;
  const timing = await tx.db.selectFrom('schedules').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const now = Math.max(Date.now(), dueAt);
  // From now and not from `dueAt`, so that all that was missed comes to this one run.
  const [nextAt] = timesAfter(now, timing);
  const won = await tx.db
    .updateTable('schedules')
    .set({ nextAt })
    .where((eb) => eb.and({ id, nextAt: dueAt }))
    .returning('id')
    .executeTakeFirst();
  if (won) await run(tx, trigger, now - dueAt < LATE_MS ? 'on time' : 'catch-up');
}

export async function run(tx: Tx, trigger: TriggerRow, cause: Firing['cause']): Promise<Firing> {
  // A task goes on in further turns: after a crash, as a new attempt, or with a reviewer's comments.
  const lastRun = tx.db
    .selectFrom('schedules')
    .innerJoin('turns as first', 'first.id', 'schedules.lastTurn')
    .innerJoin('messages', 'messages.conversation', 'first.conversation')
    .innerJoin('turns as own', 'own.id', 'messages.turn')
    .select('own.id')
    .where('schedules.id', '=', trigger.id)
    .where((eb) => eb('own.id', '=', eb.ref('first.id')).or('own.task', '=', eb.ref('first.task')));
  const open = await tx.db
    .selectFrom('turns')
    .select('id')
    .where('endedAt', 'is', null)
    .where((eb) => eb('id', 'in', lastRun).or('root', 'in', lastRun))
    .executeTakeFirst();
  if (open) return recordFiring(tx, trigger, cause, { outcome: 'skipped', reason: STILL_OPEN });
  const result = await launch(tx, trigger);
  if (result.outcome === 'started')
    await tx.db.updateTable('schedules').set({ lastTurn: result.turn }).where('id', '=', trigger.id).execute();
  return recordFiring(tx, trigger, cause, result);
}
