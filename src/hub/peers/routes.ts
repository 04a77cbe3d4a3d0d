import { transact } from '../db/transact.ts';
import { findOwnDevice } from '../devices/devices.ts';
import type { Handlers } from '../http/handler.ts';
import { progressOf } from '../jobs/progress.ts';
import { hold } from '../live/bus.ts';
import { peerJobRoutes } from './job-routes.ts';
import { announcePeer, findPeer, peersOf, peerView } from './peers.ts';
import { disconnect, register, renew } from './presence.ts';
import { questionRoutes } from './question-routes.ts';
import { readRoutes } from './read-routes.ts';
import { sendRoutes } from './send-routes.ts';
import { peerTools } from './tools.ts';

export const peerRoutes = {
  ...sendRoutes,
  ...readRoutes,
  ...questionRoutes,
  ...peerJobRoutes,
  ...peerTools,

  'POST /peers': ({ hub, caller, body: { instance, ...given } }) =>
    transact(hub, async (tx) => {
      const { id: device } = await findOwnDevice(tx.db, caller, given.device);
      return peerView(await register(tx, { ...given, device, person: caller.person }, instance));
    }),

  async 'GET /peers'({ hub, caller, query: { state, limit } }) {
    const rows = await peersOf(hub.db, caller.person)
      .$if(state === 'connected', (query) => query.where('peers.leaseUntil', '>', Date.now()))
      .limit(limit + 1)
      .execute();
    return { peers: rows.slice(0, limit).map(peerView), more: rows.length > limit };
  },

  async 'POST /peers/:id/hold'({ hub, caller: { person }, id, body }) {
    await transact(hub, async (tx) => renew(tx, await findPeer(tx.db, person, id), body.instance));
    return hold(
      hub.bus,
      `peer:${id}`,
      async () => peerView(await findPeer(hub.db, person, id)),
      ({ connected, unread }) => !connected || unread !== (body.unread ?? unread),
    );
  },

  'POST /peers/:id/leave': ({ hub, caller, id, body }) =>
    transact(hub, async (tx) => {
      const peer = await findPeer(tx.db, caller.person, id);
      if (peer.instance === body.instance) await disconnect(tx, peer);
      return {};
    }),

  'POST /peers/:id/progress': ({ hub, caller, id, body }) =>
    transact(hub, async (tx) => {
      const peer = await findPeer(tx.db, caller.person, id);
      const progress = progressOf(body);
      const empty = Object.values(progress).every((value) => value === null);
      await tx.db
        .updateTable('peers')
        .set({ progress: empty ? null : JSON.stringify(progress) })
        .where('id', '=', id)
        .execute();
      announcePeer(tx, peer);
      return {};
    }),
} satisfies Partial<Handlers>;
