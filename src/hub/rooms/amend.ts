import { Failure } from '../../protocol/failure.ts';
import type { Attachment } from '../../protocol/views.ts';
import { detach } from '../attachments/attach.ts';
import { record } from '../audit/record.ts';
import { only } from '../db/prepared.ts';
import type { Db } from '../db/tables.ts';
import { storable, type Tx, transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { hold } from '../live/bus.ts';
import { findWorkspace, type PersonCaller } from '../people/access.ts';
import { stopEach, stopTurn } from '../turns/stop.ts';
import { turnById } from '../turns/turns.ts';
import { refuseArchived } from './archive.ts';
import { retitle, titleOf } from './conversations.ts';
import { findMessage } from './messages.ts';
import { announceMessage, refuseEmpty } from './post.ts';
import { dropUnread, markMentions } from './unread.ts';

type Found = Awaited<ReturnType<typeof findMessage>>;

export function editMessage(hub: Hub, caller: PersonCaller, id: string, text: string): Promise<void> {
  return transact(hub, async (tx) => {
    const message = await findMessage(tx.db, caller, id);
    if (message.person !== caller.person) throw new Failure('forbidden', 'Only its author can edit a message.');
    refuseArchived(message);
    if (message.deletedAt) throw new Failure('conflict', 'This message was deleted. Post a new one.');
    refuseEmpty(text, JSON.parse(message.attachments) as Attachment[]);
    if (text === message.text) return;
    await rewrite(tx, message, { text: storable(text), editedAt: Date.now() });
    const { conversation, position } = message;
    await tx.db
      .updateTable('unread')
      .set({ mention: 0 })
      .where((eb) => eb.and({ conversation, position }))
      .execute();
    await markMentions(tx.db, message, text);
  });
}

export async function deleteMessage(hub: Hub, caller: PersonCaller, id: string): Promise<void> {
  const message = await findMessage(hub.db, caller, id);
  const [turn] = message.turn ? await turnById(hub.db, { id: message.turn }) : [];
  const own = (turn?.requester ?? message.person) === caller.person;
  if (!own && (await findWorkspace(hub.db, caller, message.workspace)).role === 'member') {
    throw new Failure('forbidden', 'Only its author, whoever asked for a reply, or an admin can delete a message.');
  }
  refuseArchived(message);
  // Before the text goes, or a queued turn could start on an empty prompt.
  await stopEach(
    hub,
    await askedBy(hub.db, message).select('epoch').orderBy('messages.position').execute(),
    caller.person,
  );
  if (turn) await stopAndWait(hub, turn, caller.person);
  await transact(hub, async (tx) => {
    const current = await findMessage(tx.db, caller, id);
    if (current.deletedAt) return;
    await erase(tx, current);
    if (own || current.roomKind !== 'public') return;
    const deed = { outcome: 'deleted', subject: `Someone else's message in #${current.roomName}`, detail: id };
    await record(tx.db, { workspace: current.workspace }, { ...deed, action: 'room', by: caller.person });
  });
}

/** The turns whose prompt it is. */
function askedBy(db: Db, { conversation, position }: Found) {
  return db
    .selectFrom('messages')
    .innerJoin('turns', 'turns.id', 'messages.turn')
    .select('turns.id')
    .where('messages.conversation', '=', conversation)
    .where('messages.position', '>', position)
    .where('turns.prompt', '=', position);
}

/** A turn writes its reply as it ends, so there is no erasing that sooner. */
async function stopAndWait(hub: Hub, turn: { id: string; conversation: string }, by: string): Promise<void> {
  await stopTurn(hub, turn.id, by);
  const ended = async () => only(await turnById(hub.db, turn)).endedAt;
  if (await hold(hub.bus, `conversation:${turn.conversation}`, ended, Boolean)) return;
  throw new Failure('not_ended', 'This reply is still being stopped. Delete it again once it has ended.');
}

async function erase(tx: Tx, message: Found): Promise<void> {
  const { db } = tx;
  const { conversation, position, turn } = message;
  await rewrite(tx, message, { text: '', attachments: '[]', editedAt: null, deletedAt: Date.now() });
  await detach(db, JSON.parse(message.attachments) as Attachment[]);
  await dropUnread(db, { conversation, position });
  await db
    .updateTable('audit')
    .set({ subject: 'A deleted message' })
    .where('outcome', '=', 'asked')
    .where('turn', 'in', askedBy(db, message))
    .execute();
  if (!turn) return;
  await db.deleteFrom('replies').where('turn', '=', turn).execute();
  await db.deleteFrom('events').where('turn', '=', turn).execute();
  // A viewer reads on until it has `seq` events.
  await db.updateTable('turns').set({ seq: 0, progress: null }).where('id', '=', turn).execute();
}

async function rewrite(
  tx: Tx,
  message: Found,
  changes: Pick<Found, 'text' | 'editedAt'> & Partial<Pick<Found, 'attachments' | 'deletedAt'>>,
): Promise<void> {
  await tx.db.updateTable('messages').set(changes).where('id', '=', message.id).execute();
  if (message.position === 1) await retitle(tx, message, titleOf(changes.text), titleOf(message.text));
  announceMessage(tx, { ...message, message: message.id });
}
