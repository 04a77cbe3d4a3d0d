import { newId } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { PEER_LIMITS } from '../../protocol/peers.ts';
import type { Db } from '../db/tables.ts';
import { storable, type Tx } from '../db/transact.ts';
import { announcePeer, findPeer, isConnected, type PeerRow, peerCalled, peersOf } from './peers.ts';
import { withdrawQuestions } from './questions.ts';

type Identity = Pick<PeerRow, 'person' | 'device' | 'harness' | 'session' | 'folder'>;

/** A process speaks for one session at a time, and a session outlives its processes. */
export async function register(tx: Tx, given: Identity, instance: string): Promise<PeerRow> {
  const { db } = tx;
  const { person, device, session } = given;
  const held = await peersOf(db, person)
    .where((eb) => eb.and({ 'peers.device': device, 'peers.instance': instance }))
    .executeTakeFirst();
  const known = session ? await peerCalled(db, person, session, device) : held;
  const peer = known ?? (held?.session === null ? held : await addPeer(db, given));
  const folder = given.folder ? storable(given.folder) : peer.folder;
  // One that was only written to had no folder to be named for.
  const unnamed = known !== undefined && known.seenAt === null;
  const inherited = held?.session === null ? held.name : undefined;
  const name = unnamed ? (inherited ?? (await freeName(db, given, peer.id))) : peer.name;
  if (held && held.id !== peer.id) {
    if (held.session === null) await merge(tx, held, { id: peer.id, name });
    else await disconnect(tx, held);
  }
  if (name !== peer.name) await db.updateTable('mail').set({ toName: name }).where('toPeer', '=', peer.id).execute();
  await db
    .updateTable('peers')
    .set({ ...lease(), instance, name, folder, session: session ?? peer.session })
    .where('id', '=', peer.id)
    .execute();
  announcePeer(tx, peer);
  return findPeer(db, person, peer.id);
}

/** A second process of the same session waits its turn, and registers when the first has gone. */
export async function renew(tx: Tx, peer: PeerRow, instance: string): Promise<void> {
  if (peer.instance === instance) {
    await tx.db.updateTable('peers').set(lease()).where('id', '=', peer.id).execute();
    if (!isConnected(peer)) announcePeer(tx, peer);
  } else if (!isConnected(peer)) {
    throw new Failure('not_found', `This process does not hold the session ${peer.name}. Register again.`);
  }
}

export async function disconnect(tx: Tx, peer: PeerRow): Promise<void> {
  const now = Date.now();
  await tx.db
    .updateTable('peers')
    .set({ instance: null, progress: null, leaseUntil: now, seenAt: now })
    .where('id', '=', peer.id)
    .execute();
  await withdrawQuestions(tx, peer);
  announcePeer(tx, peer);
}

export async function addPeer(db: Db, identity: Identity): Promise<PeerRow> {
  await makeRoom(db, identity.person);
  const id = newId('ses');
  const folder = identity.folder && storable(identity.folder);
  await db
    .insertInto('peers')
    .values({ ...identity, id, folder, name: await freeName(db, identity, id), usedAt: Date.now() })
    .execute();
  return findPeer(db, identity.person, id);
}

function lease() {
  const now = Date.now();
  return { leaseUntil: now + PEER_LIMITS.leaseSeconds * 1000, seenAt: now, usedAt: now };
}

/** What a process did before it knew its session belongs to that session. */
async function merge(tx: Tx, from: PeerRow, { id, name }: Pick<PeerRow, 'id' | 'name'>): Promise<void> {
  const { db } = tx;
  await db.updateTable('mail').set({ toPeer: id, toName: name }).where('toPeer', '=', from.id).execute();
  await db.updateTable('mail').set({ fromPeer: id, fromName: name }).where('fromPeer', '=', from.id).execute();
  for (const table of ['peerQuestions', 'peerThreads'] as const)
    await db.updateTable(table).set({ peer: id }).where('peer', '=', from.id).execute();
  await db.deleteFrom('peers').where('id', '=', from.id).execute();
  announcePeer(tx, from);
}

async function freeName(db: Db, { person, harness, folder }: Identity, own: string): Promise<string> {
  const place = folder?.split(/[\\/]/).findLast(Boolean) ?? '';
  const words = `${harness.replace(/^claude-code$/, 'claude')} ${place.slice(0, 30)}`.toLowerCase();
  const base = words.match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'session';
  const rows = await db
    .selectFrom('peers')
    .select('name')
    .where('person', '=', person)
    .where('id', '!=', own)
    .execute();
  const taken = new Set(rows.map(({ name }) => name));
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  return name;
}

async function makeRoom(db: Db, person: string): Promise<void> {
  const all = await peersOf(db, person).execute();
  if (all.length < PEER_LIMITS.sessions) return;
  const spare = all.findLast((peer) => !isConnected(peer) && !Number(peer.unread));
  if (!spare) {
    throw new Failure('too_many', `${all.length} sessions are connected or have unread mail. Close some, or read it.`);
  }
  await db.deleteFrom('peers').where('id', '=', spare.id).execute();
}
