import { digest, newId } from '../../home/tokens.ts';
import type { RoomMember } from '../../protocol/views.ts';
import type { Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { announce } from '../live/bus.ts';
import { accessChanged } from '../people/access.ts';
import { setArchived } from './archive.ts';
import { announceRoom } from './rooms.ts';

/** The one direct room of these members, restored if it was archived. Undefined if there is none and it `mayMake` none. */
export async function openDirect(
  tx: Tx,
  workspace: string,
  members: RoomMember[],
  mayMake: boolean,
): Promise<Row<'rooms'> | undefined> {
  const { db } = tx;
  const ids = members.map(({ id }) => id);
  const name = `direct:${digest(ids.sort().join())}`;
  let room = await db
    .selectFrom('rooms')
    .selectAll()
    .where((eb) => eb.and({ workspace, name }))
    .executeTakeFirst();
  if (!room && !mayMake) return undefined;
  const label = members.map((member) => member.name).join(', ');
  room ??= await db
    .insertInto('rooms')
    .values({ id: newId('rom'), workspace, name, label, kind: 'direct', createdAt: Date.now() })
    .returningAll()
    .executeTakeFirstOrThrow();
  if (room.archivedAt) await setArchived(db, 'room', room.id, false);
  for (const member of members) await admit(tx, room, member);
  await announceRoom(tx, room);
  return room;
}

export async function admit(tx: Tx, room: Row<'rooms'>, member: RoomMember): Promise<void> {
  const added = await tx.db
    .insertInto('roomMembers')
    .values({ room: room.id, member: member.id })
    .onConflict((conflict) => conflict.doNothing())
    .returning('member')
    .executeTakeFirst();
  if (!added) return;
  if (member.kind === 'person') accessChanged(tx, member.id);
  announce(tx, room.workspace, { what: 'members', room: room.id });
}
