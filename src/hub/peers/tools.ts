import { sql } from 'kysely';
import { Failure } from '../../protocol/failure.ts';
import { findAgent } from '../agents/agents.ts';
import type { Db } from '../db/tables.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { mayRead, type TurnCaller } from '../people/access.ts';
import { refuseUnlessMayWrite } from '../tools/may-write.ts';
import { nextHopOfTurn } from './hops.ts';
import { sendToPeer } from './mail.ts';
import { findAddressee, isConnected, peersOf } from './peers.ts';

const LISTED = 30;

export const peerTools = {
  async 'POST /tools/list_sessions'({ hub, caller }) {
    await refuseUnlessPrivate(hub.db, caller);
    const rows = await peersOf(hub.db, caller.person).limit(LISTED).execute();
    return {
      sessions: rows.map((row) => ({
        name: row.name,
        device: row.label,
        folder: row.folder,
        connected: isConnected(row),
      })),
    };
  },

  'POST /tools/message_session': (context) =>
    once(context, async (tx) => {
      const { caller, body } = context;
      await refuseUnlessPrivate(tx.db, caller);
      // A session acts with all its owner's rights, so a turn that may only read does not get to steer one.
      await refuseUnlessMayWrite(tx.db, caller);
      const to = await findAddressee(tx.db, caller.person, body.to);
      const { name } = await findAgent(tx.db, caller.turn.workspace, caller.turn.agent);
      const hops = await nextHopOfTurn(tx.db, caller.turn);
      const from = { fromKind: 'agent', fromName: `@${name}`, turn: caller.turn.id } as const;
      const { state } = await sendToPeer(tx, to, { ...from, text: body.text, hops });
      return { state, connected: isConnected(to) };
    }),
} satisfies Partial<Handlers>;

/** Whoever reads a turn's room, or owns its device, sees what it learns and can steer what it sends. */
async function refuseUnlessPrivate(db: Db, { person, turn }: TurnCaller): Promise<void> {
  const device = await db.selectFrom('devices').select('owner').where('id', '=', turn.device).executeTakeFirst();
  const other = await db
    .selectFrom(['members as others', 'rooms as here'])
    .select('others.person')
    .where((eb) => eb.and({ 'others.workspace': turn.workspace, 'here.id': turn.room }))
    .where('others.person', '!=', person)
    .where(mayRead({ person: sql.ref('others.person'), room: null }, 'here.id'))
    .limit(1)
    .executeTakeFirst();
  if (device?.owner === person && !other) return;
  throw new Failure(
    'forbidden',
    "A person's sessions are private. A turn reaches them only on that person's device, in a room that no other person reads, such as a direct message.",
  );
}
