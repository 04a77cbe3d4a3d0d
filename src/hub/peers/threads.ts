import { newId } from '../../home/tokens.ts';
import type { Grant } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import { recordsNotice } from '../../protocol/room-lists.ts';
import { devicesFor } from '../agents/agents.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { devicesOf } from '../devices/devices.ts';
import { jobLimitsOf } from '../jobs/limits.ts';
import type { PersonCaller } from '../people/access.ts';
import { findConversation, startConversation } from '../rooms/conversations.ts';
import { openDirect } from '../rooms/direct.ts';
import { findMember } from '../rooms/members.ts';
import { addMessage } from '../rooms/post.ts';
import { enqueue } from '../turns/enqueue.ts';
import { nextHopOfPeer } from './hops.ts';
import type { PeerRow } from './peers.ts';

type Thread = Row<'peerThreads'>;

export async function startThread(
  tx: Tx,
  peer: PeerRow,
  agent: Row<'agents'>,
  { kind, title, grants }: { kind: Thread['kind']; title: string; grants?: Grant[] },
): Promise<Thread> {
  const { conversation } = await startConversation(tx.db, await directRoom(tx, peer.person, agent), title);
  const thread = { id: newId('job'), peer: peer.id, kind, agent: agent.id, conversation };
  return tx.db
    .insertInto('peerThreads')
    .values({ ...thread, grants: grants && JSON.stringify(grants) })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** The one conversation of a session's mail to an agent; a new one once that has been archived. */
export async function mailThread(tx: Tx, peer: PeerRow, agent: Row<'agents'>): Promise<Thread> {
  const open = await tx.db
    .selectFrom('peerThreads as t')
    .innerJoin('conversations', 'conversations.id', 't.conversation')
    .innerJoin('rooms', 'rooms.id', 'conversations.room')
    .selectAll('t')
    .where((eb) => eb.and({ 't.peer': peer.id, 't.agent': agent.id, 't.kind': 'mail' }))
    .where('conversations.archivedAt', 'is', null)
    .where('rooms.archivedAt', 'is', null)
    .executeTakeFirst();
  return open ?? startThread(tx, peer, agent, { kind: 'mail', title: `Mail from ${peer.name}` });
}

interface Asking {
  peer: PeerRow;
  thread: Thread;
  agent: Row<'agents'>;
  text: string;
  subAgent?: string;
}

/** Queues a turn for the session's owner. The prompt says who really wrote it. */
export async function askInThread(tx: Tx, caller: PersonCaller, asking: Asking): Promise<string> {
  const { peer, thread, agent, text, subAgent } = asking;
  const hops = nextHopOfPeer(peer);
  const { workspace, room, conversation } = await findConversation(tx.db, caller, thread.conversation);
  const place = { workspace, room, conversation };
  await refuseTooManyOpen(tx.db, peer, workspace);
  const signed = `${text}\n\n(Sent by the session ${peer.name} on ${peer.label}, which gets your reply.)`;
  const { position } = await addMessage(tx, place, { person: peer.person, text: signed });
  const grants = thread.grants ? (JSON.parse(thread.grants) as Grant[]) : undefined;
  const turn = await enqueue(tx, place, agent, { requester: peer.person, prompt: position, grants, text });
  await tx.db.insertInto('peerTurns').values({ turn, thread: thread.id, hops, subAgent }).execute();
  return turn;
}

async function refuseTooManyOpen(db: Db, peer: PeerRow, workspace: string): Promise<void> {
  const open = await db
    .selectFrom('peerThreads')
    .innerJoin('peerTurns', 'peerTurns.thread', 'peerThreads.id')
    .innerJoin('turns', 'turns.id', 'peerTurns.turn')
    .select('turns.id')
    .where('peerThreads.peer', '=', peer.id)
    .where('turns.endedAt', 'is', null)
    .execute();
  if (open.length < (await jobLimitsOf(db, workspace)).count) return;
  throw new Failure(
    'job_limit',
    `Agents are at work on ${open.length} requests of this session, which is the limit. Wait for some, or cancel them.`,
  );
}

async function directRoom(tx: Tx, person: string, agent: Row<'agents'>) {
  const { id, name: handle, workspace } = agent;
  const { db } = tx;
  const members = [await findMember(db, { workspace }, person), await findMember(db, { workspace }, id)];
  const own = (await devicesOf(db, person)).map((device) => device.id);
  const notice = devicesFor(agent).some((device) => !own.includes(device)) && recordsNotice(members);
  // A session cannot accept that for its owner.
  const room = await openDirect(tx, workspace, members, !notice);
  if (room) return room;
  throw new Failure('conflict', `${notice} To accept that, open a direct message with @${handle} in the app first.`);
}
