import { Failure } from '../../protocol/failure.ts';
import { record } from '../audit/record.ts';
import { transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import { hubOwner } from '../people/profiles.ts';
import { retentionOf } from './retention.ts';

export const operationsRoutes = {
  'GET /retention': async ({ hub: { db }, caller }) => ({
    ...(await retentionOf(db)),
    mayChange: (await hubOwner(db))?.id === caller.person,
  }),

  'PATCH /retention': ({ hub, caller, body }) =>
    transact(hub, async ({ db }) => {
      if ((await hubOwner(db))?.id !== caller.person)
        throw new Failure('forbidden', "Only the hub's owner can change how long it keeps things. Ask them.");
      const before = await retentionOf(db);
      const retention = { ...before, ...body };
      const detail = JSON.stringify(retention);
      if (detail === JSON.stringify(before)) return retention;
      await db
        .insertInto('retention')
        .values({ id: 1, ...retention })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(retention))
        .execute();
      const deed = { outcome: 'changed', subject: "The hub's retention", detail, by: caller.person };
      for (const { id } of await db.selectFrom('workspaces').select('id').execute())
        await record(db, { workspace: id }, { ...deed, action: 'workspace' });
      return retention;
    }),
} satisfies Partial<Handlers>;
