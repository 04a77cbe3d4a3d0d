import { hostname } from 'node:os';
import type { Db } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { loadCron } from '../schedules/cron.ts';
import { settle } from '../turns/settle.ts';

const REASON = 'The hub was restored from a backup, and this turn may have run since that was made. Check, then retry.';

/**
 * Ends the turns of which the backup has no event, and counts them. A device takes such a turn for new work unless it
 * still has its journal, whereas one with events is never run from the top. Schedules skip what they have missed.
 */
export async function dropDoubtfulWork(db: Db): Promise<number> {
  const now = Date.now();
  // With `stopAt`, a task does not go on by itself.
  const turns = await db
    .updateTable('turns')
    .set({ stopAt: now })
    .where('endedAt', 'is', null)
    .where('seq', '=', 0)
    .returningAll()
    .execute();
  // No hub runs, so there is no link, nothing metered and nobody to tell.
  const hub = { db, links: new Map(), intakes: new Map(), meter: { take: () => undefined } } as unknown as Hub;
  const tx: Tx = { hub, db, after() {}, otherwise() {} };
  for (const turn of turns) await settle(tx, turn, { type: 'end', status: 'interrupted', reason: REASON });

  const timesAfter = await loadCron();
  for (const schedule of await db.selectFrom('schedules').selectAll().where('nextAt', '<=', now).execute()) {
    const [nextAt] = timesAfter(now, schedule);
    await db.updateTable('schedules').set({ nextAt }).where('id', '=', schedule.id).execute();
  }
  return turns.length;
}

/**
 * Makes the device of `gangway up` an ordinary one, which its computer can pair as. Otherwise `up` here would take it
 * over, with agents whose folders are elsewhere. Gives its label.
 */
export async function releaseLocalDevice(db: Db): Promise<string | null> {
  const device = await db.selectFrom('devices').select(['id', 'label']).where('kind', '=', 'local').executeTakeFirst();
  if (!device) return null;
  // `up` names its device after the computer.
  const taken = device.label.toLowerCase() === hostname().toLowerCase();
  const label = taken ? `${device.label.slice(0, 30)}-${device.id.slice(-4)}` : device.label;
  await db.updateTable('devices').set({ kind: 'paired', tokenHash: null, label }).where('id', '=', device.id).execute();
  return label;
}
