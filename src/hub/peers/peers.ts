import { Failure } from '../../protocol/failure.ts';
import type { Peer } from '../../protocol/peers.ts';
import { clip } from '../../protocol/text.ts';
import type { Progress } from '../../protocol/views.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { found } from '../people/access.ts';

export type PeerRow = Row<'peers'> & { label: string; unread: number | null };

/** Every way to a session starts here, so nobody finds another's. */
export function peersOf(db: Db, person: string) {
  return db
    .selectFrom('peers')
    .innerJoin('devices', 'devices.id', 'peers.device')
    .selectAll('peers')
    .select('devices.label')
    .select((eb) =>
      eb
        .selectFrom('mail')
        .select(eb.fn.countAll<number>().as('count'))
        .whereRef('mail.toPeer', '=', 'peers.id')
        .where('mail.state', '=', 'stored')
        .as('unread'),
    )
    .where('peers.person', '=', person)
    .where('devices.removedAt', 'is', null)
    .orderBy('peers.leaseUntil', 'desc')
    .orderBy('peers.id', 'desc');
}

export async function findPeer(db: Db, person: string, id: string): Promise<PeerRow> {
  return found(await peersOf(db, person).where('peers.id', '=', id).executeTakeFirst(), 'session', id);
}

export function peerCalled(db: Db, person: string, ref: string, device?: string): Promise<PeerRow | undefined> {
  return peersOf(db, person)
    .where((eb) => eb.or({ 'peers.id': ref, 'peers.name': ref.toLowerCase(), 'peers.session': ref }))
    .where((eb) => eb.and({ 'peers.device': device }))
    .executeTakeFirst();
}

export async function findAddressee(db: Db, person: string, ref: string): Promise<PeerRow> {
  const peer = await peerCalled(db, person, ref);
  if (peer) return peer;
  const names = (await peersOf(db, person).limit(10).execute()).map(({ name }) => name).join(', ');
  const mend = names ? `The latest are: ${clip(names, 300)}.` : 'None has connected yet: see `gangway mcp install`.';
  throw new Failure('not_found', `There is no session "${ref}". ${mend}`);
}

export function isConnected({ leaseUntil }: Pick<PeerRow, 'leaseUntil'>): boolean {
  return leaseUntil > Date.now();
}

export function peerView(row: PeerRow): Peer {
  const { id, name, harness, session, folder, seenAt } = row;
  return {
    ...{ id, name, harness, session, folder, seenAt },
    device: { id: row.device, name: row.label },
    connected: isConnected(row),
    progress: row.progress ? (JSON.parse(row.progress) as Progress) : null,
    unread: Number(row.unread),
  };
}

export function announcePeer(tx: Tx, { id, person }: Pick<PeerRow, 'id' | 'person'>): void {
  tx.after(() => {
    tx.hub.bus.emit(`peer:${id}`);
    tx.hub.bus.emit(`person:${person}`, { what: 'peers' });
  });
}
