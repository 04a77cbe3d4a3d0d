import { recordOfTurn } from '../audit/record.ts';
import { only } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import { nudge } from '../devices/holder.ts';
import type { Hub } from '../hub.ts';
import { STOP_DEADLINE_MS, UNCONFIRMED_STOP } from './intake.ts';
import { settle } from './settle.ts';
import { turnById } from './turns.ts';

/** Stops a turn, and the jobs that have come of it, also when it has ended itself. */
export async function stopTurn(hub: Hub, id: string, by: string): Promise<void> {
  await stopOne(hub, id, by);
  const { root } = only(await turnById(hub.db, { id }));
  const tree = await hub.db
    .selectFrom('turns')
    .select(['id', 'parent', 'epoch', 'endedAt'])
    .where('root', '=', root ?? id)
    .orderBy('depth')
    .execute();
  const below = new Set([id]);
  const open = tree.filter((turn) => below.has(turn.parent ?? '') && below.add(turn.id) && !turn.endedAt);
  await stopEach(hub, open, by);
}

/** Queued ones first, or the end of a running one would start them. */
export async function stopEach(hub: Hub, turns: Pick<Row<'turns'>, 'id' | 'epoch'>[], by: string): Promise<void> {
  for (const { id } of turns.toSorted((a, b) => a.epoch - b.epoch)) await stopTurn(hub, id, by);
}

/** The request is stored first, so it also reaches a device that reconnects, or a hub that restarts, in between. */
async function stopOne(hub: Hub, id: string, by: string): Promise<void> {
  await transact(hub, async (tx) => {
    const turn = only(await turnById(tx.db, { id }));
    if (turn.endedAt) return;
    hub.cluster?.refuseIfDeaf();
    if (!turn.stopAt) {
      turn.stopAt = Date.now();
      await tx.db.updateTable('turns').set({ stopAt: turn.stopAt }).where('id', '=', id).execute();
      await recordOfTurn(tx.db, turn, { action: 'stop', outcome: 'stopped', subject: 'The turn', by });
    }
    if (turn.epoch === 0) return settle(tx, turn, { type: 'end', status: 'stopped' });
    if (hub.intakes.has(id)) return;
    if (!hub.links.has(turn.device)) return settle(tx, turn, UNCONFIRMED_STOP);
    nudge(tx, turn.device);
    // The replica that holds the link keeps the deadline, unless it dies.
    const giveUp = () => transact(hub, (later) => settle(later, turn, UNCONFIRMED_STOP)).catch(() => {});
    tx.after(() => setTimeout(giveUp, 2 * STOP_DEADLINE_MS).unref());
  });
  await hub.intakes.get(id)?.stop();
}
