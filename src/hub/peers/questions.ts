import type { PeerQuestion } from '../../protocol/peers.ts';
import type { Db } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { found } from '../people/access.ts';
import { announcePeer, type PeerRow } from './peers.ts';

const SHOWN = 100;

/** The question with that id, or else those that are open. */
export async function readQuestions(
  db: Db,
  person: string,
  { id, peer }: { id?: string; peer?: string } = {},
): Promise<PeerQuestion[]> {
  const now = Date.now();
  const rows = await db
    .selectFrom('peerQuestions as q')
    .innerJoin('peers', 'peers.id', 'q.peer')
    .innerJoin('devices', 'devices.id', 'peers.device')
    .selectAll('q')
    .select(['peers.name', 'peers.session', 'peers.device', 'devices.label'])
    .where((eb) => eb.and({ 'peers.person': person, 'q.id': id, 'q.peer': peer }))
    .where('devices.removedAt', 'is', null)
    .$if(id === undefined, (query) => query.where('q.state', '=', 'open').where('q.expiresAt', '>', now))
    .orderBy('q.id')
    .limit(SHOWN)
    .execute();
  return rows.map(({ name, session, device, label, ...row }) => ({
    ...row,
    peer: { id: row.peer, name, session, device: { id: device, name: label } },
    options: JSON.parse(row.options) as string[],
    state: row.state === 'open' && row.expiresAt <= now ? 'expired' : row.state,
  }));
}

export async function findQuestion(db: Db, person: string, id: string): Promise<PeerQuestion> {
  return found((await readQuestions(db, person, { id }))[0], 'question', id);
}

/** One of a session's open questions, or all. */
export async function withdrawQuestions(tx: Tx, peer: Pick<PeerRow, 'id' | 'person'>, id?: string): Promise<void> {
  await tx.db
    .updateTable('peerQuestions')
    .set({ state: 'withdrawn' })
    .where((eb) => eb.and({ peer: peer.id, id, state: 'open' }))
    .where('expiresAt', '>', Date.now())
    .execute();
  announcePeer(tx, peer);
}
