import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import type { RelayInput, RelayName, RelayResult } from '../../protocol/link.ts';
import type { Hub } from '../hub.ts';
import { copyChunks } from './chunks.ts';
import { advance, fail, nameOf, type TransferRow } from './transfers.ts';

/** The link's faults, and not the file's: the transfer goes on from what the receiver has. */
const PASSING = ['device_offline', 'out_of_step'];

/** Takes a transfer as far as it can go. Rejects if it was interrupted, and is worth another try. */
export function carry(hub: Hub, id: string): Promise<void> {
  return failing(hub, id, async () => {
    const row = await offered(hub, id);
    if (row.endedAt || !(row.sha256 || ((await copy(hub, row)) && (await compare(hub, row))))) return;
    const { landedAt } = await ask(hub, row.target, 'landFile', { transfer: id, name: nameOf(row.path) });
    await advance(hub, row, { state: 'done', landedAt, endedAt: Date.now() });
  });
}

/** Has a wrong path fail at once, even while the receiver is away. If the source is, the pump asks it later. */
export async function checkSource(hub: Hub, id: string): Promise<void> {
  await failing(hub, id, () => offered(hub, id)).catch((error) => {
    if (!(error instanceof Failure)) throw error;
  });
}

async function failing(hub: Hub, id: string, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Failure) || PASSING.includes(error.code)) throw error;
    await fail(hub, await rowOf(hub, id), error.message);
  }
}

function rowOf(hub: Hub, id: string): Promise<TransferRow> {
  return hub.db.selectFrom('transfers').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
}

async function ask<N extends RelayName>(
  hub: Hub,
  device: string,
  name: N,
  input: RelayInput<N>,
): Promise<RelayResult<N>> {
  const link = hub.links.get(device);
  if (!link) throw new Failure('device_offline', `${device} is offline.`);
  try {
    return await link.relay(name, input);
  } catch (error) {
    throw new Failure(codeOf(error) ?? 'internal', `On ${link.device.label}: ${messageOf(error)}`);
  }
}

/** The transfer, tied to the file as the source first saw it. */
async function offered(hub: Hub, id: string): Promise<TransferRow> {
  const row = await rowOf(hub, id);
  if (row.stamp !== null || row.endedAt) return row;
  await advance(hub, row, await ask(hub, row.source, 'offerFile', { path: row.path }), 'stamp');
  return rowOf(hub, id);
}

/** False if the transfer has ended meanwhile. */
async function copy(hub: Hub, row: TransferRow): Promise<boolean> {
  const { id: transfer, source, target, path } = row;
  const [size, stamp] = [row.size ?? 0, row.stamp ?? ''];
  const { offset } = await ask(hub, target, 'expectFile', { transfer, size });
  return copyChunks(offset, size, {
    read: async (offset, length) => (await ask(hub, source, 'readChunk', { path, stamp, offset, length })).data,
    write: (offset, data) => ask(hub, target, 'writeChunk', { transfer, offset, data }),
    progress: (bytes, rate) => advance(hub, row, { state: 'sending', bytes, rate }),
  });
}

/** False if the transfer has ended meanwhile. */
async function compare(hub: Hub, row: TransferRow): Promise<boolean> {
  const { id: transfer, source, target, path } = row;
  let [sent, received]: (string | null)[] = [null, null];
  while (!sent || !received) {
    if (!(await advance(hub, row, { state: 'checking', bytes: row.size ?? 0 }))) return false;
    [sent, received] = await Promise.all([
      sent ?? ask(hub, source, 'sumSource', { transfer, path, stamp: row.stamp ?? '' }).then(({ sha256 }) => sha256),
      received ?? ask(hub, target, 'sumPartial', { transfer }).then(({ sha256 }) => sha256),
    ]);
  }
  if (sent !== received)
    throw new Failure('checksum', 'The copy had another SHA-256 than the original, so it was removed. Send it again.');
  return advance(hub, row, { sha256: sent });
}
