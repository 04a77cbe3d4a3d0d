import type { Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { spread } from '../turns/pools.ts';
import { settle } from '../turns/settle.ts';
import { noteLink } from './holder.ts';

/** Drops a device's link and ends its turns. Those that have not started wait, unless it is removed. */
export async function cutOff(
  tx: Tx,
  { id, label }: Row<'devices'>,
  how: 'deactivated' | 'removed' | 'paired anew' | 'unpaired',
): Promise<void> {
  const { hub, db } = tx;
  // At once, and not after the commit: the end of each turn would otherwise claim the next one.
  hub.links.get(id)?.drop();
  hub.links.delete(id);
  await noteLink(tx, id, { replica: null });
  await spread(tx, id);
  const open = await db.selectFrom('turns').selectAll().where('device', '=', id).where('endedAt', 'is', null).execute();
  for (const turn of open.filter(({ epoch }) => epoch > 0 || how === 'removed')) {
    await hub.intakes.get(turn.id)?.storeTail(tx);
    await settle(tx, turn, {
      type: 'end',
      status: 'interrupted',
      reason: `Its device, ${label}, was ${how}.`,
      spoilt: how === 'removed',
    });
  }
}
