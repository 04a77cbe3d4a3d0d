import type { Transfer } from '../../protocol/transfers.ts';
import type { Hub } from '../hub.ts';
import { found } from '../people/access.ts';
import { nameOf } from './transfers.ts';

interface Filter {
  id?: string;
  before?: string;
  limit: number;
}

export async function listTransfers(hub: Hub, owner: string, { id, before, limit }: Filter): Promise<Transfer[]> {
  let query = hub.db
    .selectFrom('transfers')
    .innerJoin('devices as sender', 'sender.id', 'transfers.source')
    .innerJoin('devices as receiver', 'receiver.id', 'transfers.target')
    .selectAll('transfers')
    .select(['sender.label as sourceLabel', 'receiver.label as targetLabel'])
    .where('transfers.owner', '=', owner);
  if (id !== undefined) query = query.where('transfers.id', '=', id);
  if (before) query = query.where('transfers.id', '<', before);
  const rows = await query.orderBy('transfers.id', 'desc').limit(limit).execute();
  return rows.map((row) => {
    const { id, path, size, bytes, sha256, landedAt, createdAt, endedAt } = row;
    const from = { id: row.source, name: row.sourceLabel };
    const to = { id: row.target, name: row.targetLabel };
    const needed = endedAt ? [] : sha256 ? [to] : [from, to];
    const away = needed.filter((device) => !hub.links.has(device.id)).map(({ name }) => name);
    const state = away.length > 0 ? 'waiting' : row.state;
    const reason = state === 'waiting' ? whyWaiting(away, to.name) : row.reason;
    const rate = state === 'sending' ? row.rate : null;
    return {
      id,
      from,
      to,
      path,
      name: nameOf(path),
      state,
      reason,
      size,
      bytes,
      rate,
      sha256,
      landedAt,
      createdAt,
      endedAt,
    };
  });
}

export async function findTransfer(hub: Hub, owner: string, id: string): Promise<Transfer> {
  return found((await listTransfers(hub, owner, { id, limit: 1 }))[0], 'transfer', id);
}

function whyWaiting(away: string[], receiver: string): string {
  if (away.length === 0) return `Waiting for ${receiver} to take it. It receives one file at a time.`;
  return `${away.join(' and ')} ${away.length > 1 ? 'are' : 'is'} offline. It goes on once Gangway runs there and reaches the hub.`;
}
