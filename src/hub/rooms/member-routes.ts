import type { AnswerOf } from '../../protocol/api.ts';
import { Failure } from '../../protocol/failure.ts';
import { recordsNotice } from '../../protocol/room-lists.ts';
import type { RoomMember } from '../../protocol/views.ts';
import type { Db, Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import { announce } from '../live/bus.ts';
import { accessChanged, findWorkspace, type PersonCaller } from '../people/access.ts';
import { stopEach } from '../turns/stop.ts';
import { refuseArchived } from './archive.ts';
import { findRoom } from './conversations.ts';
import { admit, openDirect } from './direct.ts';
import { findMember, listMembers } from './members.ts';
import { pageOf } from './paging.ts';
import { roomView } from './rooms.ts';
import { dropUnread } from './unread.ts';

export const memberRoutes = {
  async 'GET /directory'({ hub, caller, query }) {
    const workspace = (await findWorkspace(hub.db, caller, query.workspace)).id;
    return pageOfMembers(hub.db, { ...query, workspace });
  },

  async 'GET /rooms/:id/members'({ hub, caller, id, query }) {
    const room = await findRoom(hub.db, caller, id);
    return pageOfMembers(hub.db, { ...query, workspace: room.workspace, room });
  },

  'POST /rooms/:id/members': ({ hub, caller, id, body }) =>
    transact(hub, async (tx) => {
      const room = await findPrivate(tx.db, caller, id);
      refuseArchived({ roomArchivedAt: room.archivedAt });
      const member = await findMember(tx.db, { workspace: room.workspace }, body.member);
      const notice = recordsNotice([member]);
      if (notice && !body.confirm) return { member, added: false, notice };
      await admit(tx, room, member);
      return { member, added: true, notice };
    }),

  async 'DELETE /rooms/:id/members'({ hub, caller, id, query }) {
    const open = await transact(hub, async (tx) => {
      const room = await findPrivate(tx.db, caller, id);
      const among = { workspace: room.workspace, room };
      const { id: member, kind } = await findMember(tx.db, among, query.member);
      if (kind === 'person') {
        const people = await listMembers(tx.db, { ...among, after: 'per', limit: 2 });
        if (people.length < 2) {
          throw new Failure('conflict', 'You are the last person in this room. Add someone first, or archive it.');
        }
        await dropUnread(tx.db, { room: id, person: member });
        accessChanged(tx, member);
      }
      await tx.db
        .deleteFrom('roomMembers')
        .where((eb) => eb.and({ room: id, member }))
        .execute();
      announce(tx, room.workspace, { what: 'members', room: id });
      return tx.db
        .selectFrom('turns')
        .select(['id', 'epoch'])
        .where('endedAt', 'is', null)
        .where('room', '=', id)
        .where(kind === 'person' ? 'requester' : 'agent', '=', member)
        .execute();
    });
    await stopEach(hub, open, caller.person);
    return {};
  },

  'POST /direct-messages': ({ hub, caller, body }) =>
    transact(hub, async (tx) => {
      const { db } = tx;
      const workspace = (await findWorkspace(db, caller, body.workspace)).id;
      const byId = new Map<string, RoomMember>();
      for (const ref of [caller.person, ...body.members]) {
        const member = await findMember(db, { workspace }, ref);
        byId.set(member.id, member);
      }
      const members = [...byId.values()];
      const notice = recordsNotice(members);
      const room = await openDirect(tx, workspace, members, !notice || !!body.confirm);
      return { room: room ? await roomView(db, caller, room.id) : null, notice };
    }),
} satisfies Partial<Handlers>;

async function pageOfMembers(db: Db, filter: Parameters<typeof listMembers>[1]): Promise<AnswerOf<'GET /directory'>> {
  const all = await listMembers(db, { ...filter, limit: filter.limit + 1 });
  const [members, next] = pageOf(all, filter.limit, ({ id }) => id);
  return { members, next };
}

async function findPrivate(db: Db, caller: PersonCaller, id: string): Promise<Row<'rooms'>> {
  const room = await findRoom(db, caller, id);
  if (room.kind === 'private') return room;
  throw new Failure(
    'conflict',
    room.kind === 'public'
      ? 'A public room has everyone in its workspace. To choose who is in one, add a private room.'
      : 'A direct message keeps those it began with. Open another, or add a private room.',
  );
}
