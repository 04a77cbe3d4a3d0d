import { LIMITS } from '../../protocol/limits.ts';
import { PEER_LIMITS } from '../../protocol/peers.ts';
import type { Db, Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import { findOwnDevice } from '../devices/devices.ts';
import type { Handlers } from '../http/handler.ts';
import { hold } from '../live/bus.ts';
import { pageOf } from '../rooms/paging.ts';
import { hear } from './hops.ts';
import { mailView } from './mail.ts';
import { announcePeer, findAddressee, findPeer, peerCalled, peerView } from './peers.ts';
import { readQuestions } from './questions.ts';
import { subAgentOf } from './send-routes.ts';

/** What one tool call hands a model, beyond the first mail. */
const BATCH = { mail: 20, chars: 40_000 };

export const readRoutes = {
  async 'POST /peers/:id/receive'({ hub: { db, bus }, caller, id, body }) {
    const subAgent = subAgentOf(await findPeer(db, caller.person, id), body.as);
    if (subAgent) await listen(db, id, subAgent);
    const look = async () => unread(db, (await findPeer(db, caller.person, id)).id, subAgent);
    const all = await hold(bus, `peer:${id}`, look, ({ length }) => length > 0 || !body.hold);
    const batch = within(all, BATCH.chars).slice(0, BATCH.mail);
    return { mail: await Promise.all(batch.map((row) => mailView(db, row))), more: all.length > batch.length };
  },

  'POST /peers/:id/read': ({ hub, caller, id, body }) =>
    transact(hub, async (tx) => {
      const peer = await findPeer(tx.db, caller.person, id);
      const subAgent = subAgentOf(peer, body.as);
      const rows = await tx.db
        .selectFrom('mail')
        .select(['id', 'hops', 'toSubAgent'])
        .where((eb) => eb.and({ toPeer: id, toSubAgent: subAgent ?? undefined }))
        .where('id', 'in', body.mail)
        // Its parent may have been handed it in the moment before the sub-agent asked.
        .where('state', 'in', subAgent ? ['stored', 'passed'] : ['stored'])
        .orderBy('id')
        .execute();
      if (rows.length === 0) return {};
      for (const row of rows) {
        const state = row.toSubAgent === subAgent ? 'read' : 'passed';
        await tx.db.updateTable('mail').set({ state, readAt: Date.now() }).where('id', '=', row.id).execute();
      }
      const counts = rows.map(({ hops }) => hops);
      await hear(tx.db, peer, counts);
      announcePeer(tx, peer);
      return {};
    }),

  async 'GET /mail'({ hub: { db }, caller, query }) {
    const { before, subAgent, limit } = query;
    const peer = query.device
      ? await peerCalled(db, caller.person, query.peer, (await findOwnDevice(db, caller, query.device)).id)
      : await findAddressee(db, caller.person, query.peer);
    if (!peer) return { peer: null, mail: [], next: null, questions: [] };
    const all = await db
      .selectFrom('mail')
      .selectAll()
      .where((eb) =>
        eb.or([
          eb.and({ toPeer: peer.id, toSubAgent: subAgent }),
          eb.and({ fromPeer: peer.id, fromSubAgent: subAgent }),
        ]),
      )
      .$if(before !== undefined, (older) => older.where('id', '<', before ?? ''))
      .orderBy('id', 'desc')
      .limit(limit + 1)
      .execute();
    const [rows, next] = pageOf(all, Math.min(limit, within(all, LIMITS.pageChars).length), ({ id }) => id);
    return {
      peer: peerView(peer),
      mail: await Promise.all(rows.map((row) => mailView(db, row))),
      next,
      questions: await readQuestions(db, caller.person, { peer: peer.id }),
    };
  },
} satisfies Partial<Handlers>;

function within(rows: Row<'mail'>[], chars: number): Row<'mail'>[] {
  let sum = 0;
  return rows.filter(({ text }, index) => {
    sum += text.length;
    return index === 0 || sum <= chars;
  });
}

/** While a sub-agent asks for its own mail, its parent is not given that. */
async function listen(db: Db, peer: string, subAgent: string): Promise<void> {
  const expiresAt = Date.now() + PEER_LIMITS.leaseSeconds * 1000;
  await db
    .insertInto('peerListeners')
    .values({ peer, subAgent, expiresAt })
    .onConflict((conflict) => conflict.columns(['peer', 'subAgent']).doUpdateSet({ expiresAt }))
    .execute();
}

function unread(db: Db, peer: string, subAgent: string | null): Promise<Row<'mail'>[]> {
  const listening = db
    .selectFrom('peerListeners')
    .select('subAgent')
    .where('peer', '=', peer)
    .where('expiresAt', '>', Date.now());
  return db
    .selectFrom('mail')
    .selectAll()
    .where((eb) => eb.and({ toPeer: peer, state: 'stored' }))
    .where((eb) =>
      subAgent ? eb('toSubAgent', '=', subAgent) : eb('toSubAgent', 'is', null).or('toSubAgent', 'not in', listening),
    )
    .orderBy('id')
    .limit(BATCH.mail + 1)
    .execute();
}
