import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { findWorkspace } from '../people/access.ts';
import { roomCalled } from '../rooms/rooms.ts';
import { search, stillIndexing, tell } from './search.ts';
import { summarise } from './summary.ts';

export const searchRoutes = {
  async 'GET /search'({ hub: { db }, caller, query }) {
    const indexing = await stillIndexing(db);
    const workspace = (await findWorkspace(db, caller, query.workspace)).id;
    const room = query.room && (await roomCalled(db, caller, workspace, query.room)).id;
    return {
      ...(await search(db, caller, {
        ...query,
        workspace,
        room,
        kind: query.kind === 'session' ? undefined : query.kind,
        snippetChars: 200,
      })),
      indexing,
      unasked: [],
    };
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
