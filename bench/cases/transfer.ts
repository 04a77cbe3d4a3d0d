// GANGWAY_BENCH_TRANSFER_MB sets the size of the file.
import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { startTransferRig, type TransferRig } from '../../test/kit/transfer-rig.ts';
import type { Figure } from '../figure.ts';
import { percentile, residentMb, timed } from '../sampling.ts';

const MB = Number(process.env.GANGWAY_BENCH_TRANSFER_MB ?? 1024);
/** The reference. The hub reaches its working size only after a few hundred MB, with its first full collections. */
const SMALL_MB = Math.ceil(MB / 3);
const SAMPLE_MS = 25;

async function watchTransfer(rig: TransferRig, mb: number) {
  const [path, block] = [rig.file(`${mb}.bin`, ''), randomBytes(2 ** 20)];
  for (let count = 0; count < mb; count++) appendFileSync(path, block);
  const pids = [rig.device.pid, rig.hub.pid, rig.desktop.pid];
  let peaks = pids.map(residentMb);
  const trips: number[] = [];
  const { id, from } = await rig.send(path);
  const start = performance.now();
  let over = false;
  const ending = rig.ended(id).finally(() => {
    over = true;
  });
  while (!over) {
    peaks = pids.map((pid, at) => Math.max(peaks[at], residentMb(pid)));
    trips.push(await timed(() => rig.call('GET /devices/:id/terminals', { id: from.id })));
    await delay(SAMPLE_MS);
  }
  const { state, reason } = await ending;
  if (state !== 'done') throw new Error(`The transfer ended ${state}: ${reason}`);
  return { ms: performance.now() - start, peaks, trips };
}

export async function measure(): Promise<Figure[]> {
  const rig = await startTransferRig();
  try {
    const small = await watchTransfer(rig, SMALL_MB);
    const { ms, peaks, trips } = await watchTransfer(rig, MB);
    return [
      { name: `Transfer of ${MB} MB, with checksums`, unit: 'ms', value: ms },
      {
        name: 'Meanwhile, a call to the source and back, p95',
        unit: 'ms',
        value: percentile(trips, 0.95),
        target: { atMost: 50 },
      },
      ...['source', 'hub', 'receiver'].map(
        (name, at): Figure => ({
          name: `Meanwhile, the ${name}, peak resident`,
          unit: 'MB',
          value: peaks[at],
          reference: { name: `${SMALL_MB} MB`, value: small.peaks[at] },
          target: { over: 25 },
        }),
      ),
    ];
  } finally {
    await rig.close();
  }
}
