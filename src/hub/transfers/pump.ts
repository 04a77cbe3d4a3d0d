import { setTimeout as delay } from 'node:timers/promises';
import type { Change } from '../../protocol/live.ts';
import type { DeviceLink } from '../devices/device-link.ts';
import type { Hub } from '../hub.ts';
import { carry } from './carry.ts';
import { expire } from './transfers.ts';

const RETRY_MS = 1_000;

/** Carries the transfers to a device, one at a time, for as long as this process holds that link. */
export function startPump(hub: Hub, link: DeviceLink): void {
  const channel = `person:${link.device.owner}` as const;
  const isHeld = (): boolean => hub.links.get(link.device.id) === link;
  let [busy, woken] = [false, false];

  async function wake(): Promise<void> {
    woken = true;
    if (busy) return;
    busy = true;
    while (woken && isHeld()) {
      woken = false;
      try {
        if (await step(hub, link)) woken = true;
      } catch (err) {
        hub.log.warn({ err, device: link.device.id }, 'a transfer was interrupted');
        woken = true;
        await delay(RETRY_MS, undefined, { ref: false });
      }
    }
    busy = false;
  }

  const heard = ({ what }: Change): void => void (what === 'transfers' && wake());
  hub.bus.on(channel, heard);
  void link.closed.then(() => hub.bus.off(channel, heard));
  void wake();
}

/** False if there is nothing to do now. */
async function step(hub: Hub, link: DeviceLink): Promise<boolean> {
  const { id: target, owner } = link.device;
  const uncleared = hub.db
    .selectFrom('transfers')
    .selectAll()
    .where('target', '=', target)
    .where('clearedAt', 'is', null);
  if (!(await uncleared.limit(1).executeTakeFirst())) return false;
  await expire(hub, owner);
  const rows = await uncleared.orderBy('id').execute();
  for (const { id } of rows.filter(({ endedAt }) => endedAt)) {
    await link.relay('forgetTransfer', { transfer: id });
    await hub.db.updateTable('transfers').set({ clearedAt: Date.now() }).where('id', '=', id).execute();
  }
  const next = rows.find(({ endedAt, sha256, source }) => !endedAt && (sha256 || hub.links.has(source)));
  if (!next) return false;
  // One that lost its source halfway now queues behind this one.
  await hub.db
    .updateTable('transfers')
    .set({ state: 'waiting' })
    .where('target', '=', target)
    .where('endedAt', 'is', null)
    .execute();
  await carry(hub, next.id);
  return true;
}
