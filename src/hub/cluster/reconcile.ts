import { sql } from 'kysely';
import { sendAgents } from '../agents/agents.ts';
import { lockDevice } from '../db/locks.ts';
import { earlierEffects, type Tx, transact } from '../db/transact.ts';
import { heldLink } from '../devices/device-link.ts';
import { depart } from '../devices/presence.ts';
import type { Hub } from '../hub.ts';
import { resendAnswers } from '../inbox/items.ts';
import { askAboutRepositories } from '../tasks/clearance.ts';
import { claimedOn, handOver } from '../turns/dispatch.ts';
import { intakesOf } from '../turns/intake.ts';
import { dispatch } from '../turns/pools.ts';
import { ALIVE } from './wire.ts';

/** Gives a device whatever another replica has written for it: claims, stops, answers, ends, and its `agents`. */
export function reconcile(hub: Hub, id: string, agents: boolean): Promise<void> {
  return transact(hub, (tx) => catchUp(tx, id, agents), 'shared');
}

async function catchUp(tx: Tx, id: string, agents: boolean): Promise<void> {
  const { hub, db } = tx;
  const [link, intakes] = [heldLink(hub, id), intakesOf(hub, id)];
  await lockDevice(db, id);
  // Or a claim that has just been stored, and has no intake yet, would be sent a second time.
  await earlierEffects(tx);
  const open = await claimedOn(db, id);
  for (const intake of intakes.filter(({ turn }) => !open.some((one) => one.id === turn.id))) {
    tx.after(() => {
      intake.discard();
      link?.send({ type: 'release', turn: intake.turn.id });
    });
  }
  if (!link) return;
  const row = await db
    .selectFrom('devices')
    .select(['replica', 'label', 'slotLimit'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  if (row.replica !== hub.cluster?.id) return link.drop();
  Object.assign(link.device, row);
  if (agents) await sendAgents(tx, id);
  for (const turn of open) {
    const intake = hub.intakes.get(turn.id);
    if (!intake) await handOver(tx, turn, turn.epoch);
    else if (turn.stopAt) tx.after(() => intake.stop());
    await resendAnswers(tx, turn);
  }
  await dispatch(tx, id);
  askAboutRepositories(tx, [id]);
}

/** Marks as offline the devices of replicas that have gone without a word. Most are back before it reaches them. */
export async function releaseOrphans(hub: Hub): Promise<void> {
  const orphans = (db: Tx['db']) =>
    db
      .selectFrom('devices')
      .selectAll()
      .where('replica', 'is not', null)
      .where('replica', 'not in', sql<number>`(${sql.raw(ALIVE)})`);
  for (const { id } of await orphans(hub.db).execute()) {
    await transact(
      hub,
      async (tx) => {
        await lockDevice(tx.db, id);
        const row = await orphans(tx.db).where('id', '=', id).executeTakeFirst();
        if (row) await depart(tx, row);
      },
      'shared',
    );
  }
}
