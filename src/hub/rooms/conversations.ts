import { newId } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { clip } from '../../protocol/text.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import { storable, type Tx } from '../db/transact.ts';
import { announce } from '../live/bus.ts';
import { type Caller, found, mayRead, type Reader, readableRoom } from '../people/access.ts';
import { readableRooms } from './rooms.ts';

/** Where a message goes. */
export interface Place {
  workspace: string;
  room: string;
  conversation: string;
}

export async function findRoom(db: Db, caller: Caller, id: string): Promise<Row<'rooms'>> {
  return found(await readableRoom(db, caller, id), 'room', id);
}

const oldestOpenRoom = prepared((db, caller: Caller & { of: string }) =>
  readableRooms(db, caller, caller.of)
    .where('kind', '=', 'public')
    .where('archivedAt', 'is', null)
    .orderBy('createdAt')
    .limit(1),
);

/** Where a request goes that names no room. */
export async function firstRoom(db: Db, caller: Caller, workspace: string): Promise<Row<'rooms'>> {
  const [room] = await oldestOpenRoom(db, { ...caller, of: workspace });
  if (room) return room;
  throw new Failure('not_found', 'This workspace has no public room that is open. Name a room, or add or restore one.');
}

const readableConversation = prepared((db, reader: Reader & { id: string }) =>
  db
    .selectFrom('conversations as c')
    .innerJoin('rooms', 'rooms.id', 'c.room')
    .select(['c.id as conversation', 'c.room', 'c.agent', 'c.job', 'c.archivedAt'])
    .select(['rooms.workspace', 'rooms.archivedAt as roomArchivedAt'])
    .where('c.id', '=', reader.id)
    .where(mayRead(reader, 'c.room')),
);

export async function findConversation(db: Db, caller: Caller, id: string) {
  return found((await readableConversation(db, { ...caller, id }))[0], 'conversation', id);
}

/** The title that a conversation takes from its first message. */
export function titleOf(firstText: string): string {
  const words = firstText
    .slice(0, 1000)
    .replace(/^\s*(@[\w-]+[\s,:]+)+/, '')
    .replace(/\s+/g, ' ')
    .trim();
  return clip(storable(words), 100) || 'Untitled';
}

const insertConversation = prepared(
  (db, { id, room, title, updatedAt }: Pick<Row<'conversations'>, 'id' | 'room' | 'title' | 'updatedAt'>) =>
    db.insertInto('conversations').values({ id, room, title, lastPosition: 0, updatedAt }),
);

export async function startConversation(db: Db, room: Row<'rooms'>, firstText: string): Promise<Place> {
  const id = newId('cnv');
  await insertConversation(db, { id, room: room.id, title: titleOf(firstText), updatedAt: Date.now() });
  return { workspace: room.workspace, room: room.id, conversation: id };
}

/** With `from`, only if that is still its title. A job has the title of its conversation. */
export async function retitle(
  tx: Tx,
  { workspace, room, conversation }: Place,
  to: string,
  from?: string,
): Promise<void> {
  const title = storable(to).replace(/\s+/g, ' ');
  const row = await tx.db
    .updateTable('conversations')
    .set({ title })
    .where((eb) => eb.and({ id: conversation, title: from }))
    .returning('job')
    .executeTakeFirst();
  if (row) announce(tx, workspace, { what: 'conversation', room, conversation });
  if (!row?.job) return;
  await tx.db.updateTable('jobs').set({ title }).where('id', '=', row.job).execute();
  announce(tx, workspace, { what: 'jobs', room });
}
