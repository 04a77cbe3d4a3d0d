import { historyQueryOf, withSessions } from '../../protocol/search-merge.ts';
import { searchDevices } from '../history/search.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { findWorkspace } from '../people/access.ts';
import { roomCalled } from '../rooms/rooms.ts';
import { search, stillIndexing, tell } from './search.ts';
import { summarise } from './summary.ts';

export const searchRoutes = {
  async 'GET /search'({ hub, caller, query }) {
    const { db } = hub;
    const workspace = (await findWorkspace(db, caller, query.workspace)).id;
    const room = query.room && (await roomCalled(db, caller, workspace, query.room)).id;
    async function own() {
      const { kind } = query;
      if (kind === 'session') return { results: [], next: null, indexing: false };
      const indexing = await stillIndexing(db);
      return { ...(await search(db, caller, { ...query, kind, workspace, room, snippetChars: 200 })), indexing };
    }
    const [{ found, unasked }, page] = await Promise.all([
      searchDevices(hub, caller.person, historyQueryOf(query)),
      own(),
    ]);
    return { ...withSessions(page, found, query.limit), asked: found.map(({ device }) => device.id), unasked };
  },

  async 'POST /search/summaries'(context) {
    await stillIndexing(context.hub.db);
    return once(context, (tx) => summarise(tx, context.caller, context.body));
  },

  async 'POST /tools/search'({ hub: { db }, caller, body: { query: q, kind, limit } }) {
    const indexing = await stillIndexing(db);
    const { workspace } = caller.turn;
    const { results, next } = await search(db, caller, { q, kind, limit, workspace, snippetChars: 400 });
    return { results: results.map(tell), more: next !== null, indexing };
  },
} satisfies Partial<Handlers>;
