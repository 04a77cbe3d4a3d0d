import { DAY_MS } from '../../protocol/days.ts';
import type { Retention } from '../../protocol/operations.ts';
import type { Db } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';

const TURNS = 50;
const ENTRIES = 500;

/** Work that yields after each batch, so that its caller can let others in, or stop. */
export type Batches = AsyncGenerator<void>;

export async function retentionOf(db: Db): Promise<Retention> {
  const row = await db
    .selectFrom('retention')
    .select(['eventDays', 'auditDays', 'conversationDays'])
    .executeTakeFirst();
  return row ?? { eventDays: null, auditDays: null, conversationDays: null };
}

/** Deletes what the hub's owner no longer wants kept. A change of mind takes effect at the next batch. */
export async function* applyRetention(hub: Hub): Batches {
  const retention = await retentionOf(hub.db);
  for await (const _ of batchesFor(hub, retention)) {
    yield;
    if (JSON.stringify(await retentionOf(hub.db)) !== JSON.stringify(retention)) return;
  }
}

async function* batchesFor(hub: Hub, { eventDays, auditDays, conversationDays }: Retention): Batches {
  const ago = (days: number) => Date.now() - days * DAY_MS;
  if (eventDays) yield* forgetEvents(hub, ago(eventDays));
  if (auditDays) yield* forgetAudit(hub.db, ago(auditDays));
  if (conversationDays) yield* (await import('./idle-conversations.ts')).forgetIdle(hub, ago(conversationDays));
}

/** Ids sort by age, so here and below only the old end of a table is read. */
async function* forgetEvents(hub: Hub, before: number): Batches {
  for (let after = ''; ; ) {
    const next = hub.db.selectFrom('events').select('turn').distinct().where('turn', '>', after);
    const turns = await hub.db
      .selectFrom('turns')
      .select(['id', 'createdAt', 'endedAt'])
      .where('id', 'in', next.orderBy('turn').limit(TURNS))
      .orderBy('id')
      .execute();
    const ids = turns.filter(({ endedAt }) => endedAt !== null && endedAt < before).map(({ id }) => id);
    if (ids.length > 0) {
      await transact(hub, async ({ db }) => {
        // A viewer reads on until it has `seq` events, and then gets the reply.
        await db.updateTable('turns').set({ seq: 0 }).where('id', 'in', ids).execute();
        await db.deleteFrom('events').where('turn', 'in', ids).execute();
      });
    }
    const last = turns.at(-1);
    if (!last || last.createdAt >= before) return;
    after = last.id;
    yield;
  }
}

async function* forgetAudit(db: Db, before: number): Batches {
  for (const { id: workspace } of await db.selectFrom('workspaces').select('id').execute()) {
    const oldest = db.selectFrom('audit').select('id').where('workspace', '=', workspace).orderBy('id').limit(ENTRIES);
    const batch = db.deleteFrom('audit').where('workspace', '=', workspace).where('id', 'in', oldest);
    while ((await batch.where('at', '<', before).returning('id').execute()).length > 0) yield;
  }
}
