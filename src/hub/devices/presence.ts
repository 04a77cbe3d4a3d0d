import type { DeviceState } from '../../protocol/link.ts';
import { sendAgents } from '../agents/agents.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { resendAnswers } from '../inbox/items.ts';
import { askAboutRepositories } from '../tasks/clearance.ts';
import { startPump } from '../transfers/pump.ts';
import { announcePresence } from '../transfers/transfers.ts';
import { claimedOn, handOver } from '../turns/dispatch.ts';
import { dispatch, spread } from '../turns/pools.ts';
import type { DeviceLink } from './device-link.ts';
import { changed } from './register.ts';

/** Brings a device that has connected up to date: whatever an earlier link may have lost is sent again. */
export async function arrive(hub: Hub, link: DeviceLink): Promise<void> {
  const { id, label } = link.device;
  for (let earlier = hub.links.get(id); earlier; earlier = hub.links.get(id)) {
    earlier.drop();
    await earlier.closed;
  }
  await transact(hub, async (tx) => {
    // It may have been cut off, or paired anew, since it was let in.
    const now = await tx.db
      .selectFrom('devices')
      .select(['tokenHash', 'deactivatedAt'])
      .where('id', '=', id)
      .executeTakeFirstOrThrow();
    if (now.deactivatedAt || now.tokenHash !== link.device.tokenHash)
      throw new Error('The device was cut off as it connected.');
    const turns = await claimedOn(tx.db, id);
    tx.after(() => {
      hub.links.get(id)?.drop();
      hub.links.set(id, link);
      link.send({ type: 'welcome', device: { id, label }, turns: turns.map((turn) => turn.id) });
    });
    await sendAgents(tx, id);
    for (const turn of turns) {
      await handOver(tx, turn, turn.epoch);
      await resendAnswers(tx, turn);
    }
    await announcePresence(tx, link.device);
  });
  await report(hub, link, link.state);
  startPump(hub, link);
}

export async function report(hub: Hub, link: DeviceLink, state: DeviceState): Promise<void> {
  link.state = state;
  await transact(hub, async (tx) => {
    await dispatch(tx, link.device.id);
    askAboutRepositories(tx, [link.device.id]);
    await record(tx, link);
  });
}

export async function leave(hub: Hub, link: DeviceLink): Promise<void> {
  const { id } = link.device;
  if (hub.links.get(id) !== link) return;
  hub.links.delete(id);
  await Promise.all([...hub.intakes.values()].filter(({ turn }) => turn.device === id).map((intake) => intake.flush()));
  await transact(hub, async (tx) => {
    await spread(tx, id);
    await announcePresence(tx, link.device);
    await record(tx, link);
  });
}

async function record(tx: Tx, { device, state }: DeviceLink): Promise<void> {
  await tx.db
    .updateTable('devices')
    .set({ state: JSON.stringify(state), seenAt: Date.now() })
    .where('id', '=', device.id)
    .execute();
  await changed(tx, device);
}
