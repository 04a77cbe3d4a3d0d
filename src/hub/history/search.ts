import { messageOf } from '../../protocol/failure.ts';
import type { HistoryHits, HistoryQuery, Unasked } from '../../protocol/history.ts';
import type { Named } from '../../protocol/views.ts';
import { devicesOf } from '../devices/devices.ts';
import { linkOf } from '../devices/routes.ts';
import type { Hub } from '../hub.ts';

/** One device that has fallen asleep must not hold up the rest for long. */
const PATIENCE_MS = 4_000;

/** Asks all of a person's devices at once. Never rejects for a device's sake. */
export async function searchDevices(hub: Hub, owner: string, query: HistoryQuery | undefined) {
  const found: (HistoryHits & { device: Named })[] = [];
  const unasked: Unasked[] = [];
  if (!query) return { found, unasked };
  const devices = (await devicesOf(hub.db, owner)).filter(({ seenAt }) => seenAt);
  await Promise.all(
    devices.map(async (device) => {
      const { id, label } = device;
      try {
        const hits = await linkOf(hub, device).relay('searchHistory', query, PATIENCE_MS);
        found.push({ ...hits, device: { id, name: label } });
      } catch (error) {
        unasked.push({ device: id, label, reason: messageOf(error) });
      }
    }),
  );
  return { found, unasked: unasked.sort((a, b) => a.label.localeCompare(b.label)) };
}
