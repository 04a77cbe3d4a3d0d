import { newId } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { type Mail, PEER_LIMITS, type TurnLog } from '../../protocol/peers.ts';
import type { Db, Row } from '../db/tables.ts';
import { storable, type Tx } from '../db/transact.ts';
import { announcePeer, type PeerRow } from './peers.ts';

export type Letter = Pick<Row<'mail'>, 'fromKind' | 'fromName' | 'text' | 'hops'> &
  Partial<Pick<Row<'mail'>, 'fromPeer' | 'fromSubAgent' | 'toSubAgent' | 'turn'>>;

export const FROM_OWNER = { fromKind: 'owner', fromName: '', hops: 0 } as const;

export async function sendToPeer(tx: Tx, to: PeerRow, letter: Letter): Promise<Row<'mail'>> {
  await refuseFlood(tx.db, to.person, letter);
  if (Number(to.unread) >= PEER_LIMITS.unreadPerSession) {
    throw new Failure('queue_full', `${to.name} has ${to.unread} unread messages. Wait until it has read them.`);
  }
  return deliver(tx, to, letter);
}

/** Refuses nothing, so it also serves for answers, which have nobody to take a refusal. */
export async function deliver(
  tx: Tx,
  to: Pick<PeerRow, 'id' | 'person' | 'name'>,
  letter: Letter,
): Promise<Row<'mail'>> {
  await tx.db.updateTable('peers').set({ usedAt: Date.now() }).where('id', '=', to.id).execute();
  announcePeer(tx, to);
  return store(tx.db, { ...letter, person: to.person, toPeer: to.id, toName: to.name, state: 'stored' });
}

export function store(
  db: Db,
  mail: Letter & Pick<Row<'mail'>, 'person' | 'toPeer' | 'toName' | 'state'>,
): Promise<Row<'mail'>> {
  return db
    .insertInto('mail')
    .values({ ...mail, id: newId('mal'), text: storable(mail.text), createdAt: Date.now() })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export async function refuseFlood(db: Db, person: string, { fromName }: Letter): Promise<void> {
  const recent = await db
    .selectFrom('mail')
    .select('id')
    .where((eb) => eb.and({ person, fromName }))
    .where('createdAt', '>', Date.now() - 60_000)
    .execute();
  if (recent.length < PEER_LIMITS.sentPerMinute) return;
  throw new Failure(
    'too_many',
    `Not sent: the limit is ${PEER_LIMITS.sentPerMinute} messages a minute. Wait a little.`,
  );
}

export async function logOf(db: Db, turn: string): Promise<TurnLog> {
  const place = await db
    .selectFrom('turns')
    .innerJoin('devices', 'devices.id', 'turns.device')
    .select(['devices.label as device', 'turns.room', 'turns.conversation'])
    .where('turns.id', '=', turn)
    .executeTakeFirstOrThrow();
  return { turn, ...place, command: `gangway transcript ${turn}` };
}

export async function mailView(db: Db, row: Row<'mail'>): Promise<Mail> {
  const { id, text, state, hops, createdAt, readAt } = row;
  return {
    ...{ id, text, state, hops, createdAt, readAt },
    from: { kind: row.fromKind, name: row.fromName, subAgent: row.fromSubAgent },
    to: { kind: row.toPeer ? 'session' : 'agent', name: row.toName, subAgent: row.toSubAgent },
    log: row.turn ? await logOf(db, row.turn) : null,
  };
}
