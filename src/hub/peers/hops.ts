import { Failure } from '../../protocol/failure.ts';
import { PEER_LIMITS } from '../../protocol/peers.ts';
import type { Db, Row } from '../db/tables.ts';

const { hops: LIMIT, quietMinutes } = PEER_LIMITS;

type Hearer = Pick<Row<'peers'>, 'id' | 'hops' | 'heardAt'>;

function heardBy({ hops, heardAt }: Hearer): number {
  return heardAt > Date.now() - quietMinutes * 60_000 ? hops : 0;
}

function after(heard: number): number {
  if (heard < LIMIT) return heard + 1;
  throw new Failure(
    'hop_limit',
    `Not sent: ${heard} messages have followed one another with no word from the owner, and the limit is ${LIMIT}. Stop, and tell the owner. Their mail or answer starts the count anew, and so do ${quietMinutes} quiet minutes.`,
  );
}

/** The count of what a session sends next. Refuses at the limit. */
export function nextHopOfPeer(peer: Hearer): number {
  return after(heardBy(peer));
}

/** The same for a turn, which goes on from the mail or job that it came of. */
export async function nextHopOfTurn(db: Db, { id, root }: Row<'turns'>): Promise<number> {
  const asked = await db
    .selectFrom('peerTurns')
    .select('hops')
    .where('turn', '=', root ?? id)
    .executeTakeFirst();
  return after(asked?.hops ?? 0);
}

/** Takes the counts of what a session has read, in order. The owner's word has 0, and nothing else lowers the count. */
export async function hear(db: Db, peer: Hearer, counts: number[]): Promise<void> {
  const hops = counts.reduce((heard, count) => (count === 0 ? 0 : Math.max(heard, count)), heardBy(peer));
  await db.updateTable('peers').set({ hops, heardAt: Date.now() }).where('id', '=', peer.id).execute();
}
