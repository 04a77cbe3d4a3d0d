import type { Updateable } from 'kysely';
import type { Tables } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { heldLink } from './device-link.ts';

/**
 * Changes what a device's row says of its link, and tells the other replicas. With `held`, only while the row names
 * this replica: the device may have moved on to another.
 */
export async function noteLink(
  { hub, db, after }: Tx,
  id: string,
  changes: Updateable<Tables['devices']>,
  held?: 'held',
): Promise<void> {
  const { cluster } = hub;
  const update = db
    .updateTable('devices')
    .set(changes)
    .set((eb) => ({ linkVersion: eb('linkVersion', '+', 1) }))
    .where('id', '=', id);
  if (!cluster) return void (await update.execute());
  const row = await (held ? update.where('replica', '=', cluster.id) : update).returningAll().executeTakeFirst();
  if (row) after(() => cluster.share(row));
}

/** Has the replica that holds a device's link, if it is another, look at the tables for what that device is owed. */
export function nudge({ hub, after }: Tx, device: string): void {
  const { cluster } = hub;
  if (cluster && !heldLink(hub, device)) after(() => cluster.tell({ type: 'nudge', device }));
}
