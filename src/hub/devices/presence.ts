import type { DeviceState } from '../../protocol/link.ts';
import { sendAgents } from '../agents/agents.ts';
import { lockDevice } from '../db/locks.ts';
import type { Row } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { resendAnswers } from '../inbox/items.ts';
import { askAboutRepositories } from '../tasks/clearance.ts';
import { startPump } from '../transfers/pump.ts';
import { announcePresence } from '../transfers/transfers.ts';
import { claimedOn, handOver } from '../turns/dispatch.ts';
import { intakesOf } from '../turns/intake.ts';
import { dispatch, spreadFromGone } from '../turns/pools.ts';
import { type DeviceLink, heldLink } from './device-link.ts';
import { noteLink } from './holder.ts';
import { changed } from './register.ts';

/** Brings a device that has connected up to date: whatever an earlier link may have lost is sent again. */
export async function arrive(hub: Hub, link: DeviceLink): Promise<void> {
  const { id, label } = link.device;
  for (let earlier = heldLink(hub, id); earlier; earlier = heldLink(hub, id)) {
    earlier.drop();
    await earlier.closed;
  }
  await transact(
    hub,
    async (tx) => {
      const replica = hub.cluster?.id ?? null;
      await lockDevice(tx.db, id);
      // It may have been cut off, or paired anew, since it was let in.
      const now = await tx.db
        .selectFrom('devices')
        .select(['tokenHash', 'deactivatedAt'])
        .where('id', '=', id)
        .executeTakeFirstOrThrow();
      if (now.deactivatedAt || now.tokenHash !== link.device.tokenHash)
        throw new Error('The device was cut off as it connected.');
      if (hub.cluster?.ready === false) throw new Error('This replica does not hear the others.');
      const turns = await claimedOn(tx.db, id);
      tx.after(() => {
        hub.links.get(id)?.drop();
        hub.links.set(id, link);
        link.send({ type: 'welcome', device: { id, label }, turns: turns.map((turn) => turn.id) });
      });
      await noteLink(tx, id, { replica, state: JSON.stringify(link.state), repositories: null, seenAt: Date.now() });
      await sendAgents(tx, id);
      for (const turn of turns) {
        await handOver(tx, turn, turn.epoch);
        await resendAnswers(tx, turn);
      }
      await announcePresence(tx, link.device);
    },
    'shared',
  );
  await report(hub, link, link.state);
  startPump(hub, link);
}

export async function report(hub: Hub, link: DeviceLink, state: DeviceState): Promise<void> {
  const { id } = link.device;
  link.state = state;
  await transact(
    hub,
    async (tx) => {
      await noteLink(tx, id, { state: JSON.stringify(state), seenAt: Date.now() }, 'held');
      await dispatch(tx, id);
      askAboutRepositories(tx, [id]);
      await changed(tx, link.device);
    },
    'shared',
  );
}

export async function leave(hub: Hub, link: DeviceLink): Promise<void> {
  const { id } = link.device;
  if (hub.links.get(id) !== link) return;
  const forget = () => hub.links.get(id) === link && hub.links.delete(id);
  await Promise.all(intakesOf(hub, id).map((intake) => intake.flush()));
  await transact(
    hub,
    async (tx) => {
      // Forgotten only once the row is held, or the device's next link could arrive first and be marked as gone.
      await lockDevice(tx.db, id);
      forget();
      await depart(tx, link.device, 'held');
    },
    'shared',
  ).finally(forget);
}

export async function depart(tx: Tx, device: Row<'devices'>, held?: 'held'): Promise<void> {
  await noteLink(tx, device.id, { replica: null, seenAt: Date.now() }, held);
  await spreadFromGone(tx, device.id);
  await announcePresence(tx, device);
  await changed(tx, device);
}
