import { Failure } from '../../protocol/failure.ts';
import { markOf, type Transfer } from '../../protocol/transfers.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { hold } from '../live/bus.ts';
import { checkSource } from './carry.ts';
import { addTransfer, advance, expire } from './transfers.ts';
import { findTransfer, listTransfers } from './views.ts';

export const transferRoutes = {
  async 'POST /transfers'(context) {
    const { hub, caller, body } = context;
    const id = await once(context, (tx) => addTransfer(tx, caller, body));
    await checkSource(hub, id);
    return findTransfer(hub, caller.person, id);
  },

  async 'GET /transfers'({ hub, caller, query }) {
    await expire(hub, caller.person);
    const all = await listTransfers(hub, caller.person, { ...query, limit: query.limit + 1 });
    const transfers = all.slice(0, query.limit);
    return { transfers, next: all.length > query.limit ? (transfers.at(-1)?.id ?? null) : null };
  },

  async 'GET /transfers/:id'({ hub, caller, id, query: { wait, seen } }) {
    await expire(hub, caller.person);
    const look = () => findTransfer(hub, caller.person, id);
    if (!wait) return look();
    const mark = seen ?? markOf(await look());
    const done = (now: Transfer) => now.endedAt !== null || (wait === 'change' && markOf(now) !== mark);
    return hold(hub.bus, `person:${caller.person}`, look, done);
  },

  async 'POST /transfers/:id/cancel'({ hub, caller: { person: owner }, id }) {
    await findTransfer(hub, owner, id);
    await advance(hub, { id, owner }, { state: 'cancelled', endedAt: Date.now() }, 'sha256');
    const transfer = await findTransfer(hub, owner, id);
    if (transfer.endedAt) return transfer;
    throw new Failure('conflict', `${transfer.name} is already landing on ${transfer.to.name}. Delete it there.`);
  },
} satisfies Partial<Handlers>;
