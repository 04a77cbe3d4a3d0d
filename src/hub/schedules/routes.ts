import type { Schedule, Timing } from '../../protocol/schedules.ts';
import type { Db, Row } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import type { PersonCaller } from '../people/access.ts';
import { loadCron, type TimesAfter } from './cron.ts';
import { firingsOf } from './firings.ts';
import { run } from './run.ts';
import { addTrigger, changeTrigger, findTrigger, removeTrigger, type TriggerRow, triggerTo } from './triggers.ts';
import { pageOfTriggers, triggerView } from './views.ts';

const TIMES_SHOWN = 5;

export const scheduleRoutes = {
  'GET /schedules': ({ hub, caller, query }) =>
    transact(hub, async ({ db }) => {
      const { rows, next } = await pageOfTriggers(db, caller, 'schedule', query);
      return { schedules: await Promise.all(rows.map((row) => viewOf(db, caller, row))), next };
    }),

  async 'POST /schedules'(context) {
    const { caller, body } = context;
    const timesAfter = await loadCron();
    return once(context, async (tx) => {
      const row = await addTrigger(tx, caller, 'schedule', body);
      await setTiming(tx, row, body, timesAfter);
      return viewOf(tx.db, caller, row);
    });
  },

  async 'PATCH /schedules/:id'({ hub, caller, id, body }) {
    const timesAfter = await loadCron();
    return transact(hub, async (tx) => {
      const row = await changeTrigger(tx, caller, 'schedule', id, body);
      const old = await timingOf(tx.db, id);
      const { cron = old.cron, timeZone = old.timeZone } = body;
      // Other changes keep the next time, which may be due this very moment.
      if (cron !== old.cron || timeZone !== old.timeZone || row.paused || old.nextAt === null)
        await setTiming(tx, row, { cron, timeZone }, timesAfter);
      return viewOf(tx.db, caller, row);
    });
  },

  'DELETE /schedules/:id': ({ hub, caller, id }) => transact(hub, (tx) => removeTrigger(tx, caller, 'schedule', id)),

  'POST /schedules/:id/run': (context) =>
    once(context, async (tx) =>
      run(tx, await triggerTo('change', tx.db, context.caller, 'schedule', context.id), 'by hand'),
    ),

  async 'GET /schedules/:id/runs'({ hub: { db }, caller, id }) {
    return { runs: await firingsOf(db, (await findTrigger(db, caller, 'schedule', id)).id) };
  },

  async 'GET /schedule-times'({ query }) {
    const timesAfter = await loadCron();
    return { times: timesAfter(Date.now(), query, TIMES_SHOWN) };
  },
} satisfies Partial<Handlers>;

async function setTiming(tx: Tx, { id, paused }: TriggerRow, given: Timing, timesAfter: TimesAfter): Promise<void> {
  const [first] = timesAfter(Date.now(), given);
  const timing = { cron: given.cron, timeZone: given.timeZone, nextAt: paused ? null : first };
  await tx.db
    .insertInto('schedules')
    .values({ id, ...timing })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(timing))
    .execute();
  tx.after(() => tx.hub.bus.emit('schedules'));
}

function timingOf(db: Db, id: string): Promise<Pick<Row<'schedules'>, 'cron' | 'timeZone' | 'nextAt'>> {
  return db
    .selectFrom('schedules')
    .select(['cron', 'timeZone', 'nextAt'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
}

async function viewOf(db: Db, caller: PersonCaller, row: TriggerRow): Promise<Schedule> {
  return { ...(await triggerView(db, caller, row)), ...(await timingOf(db, row.id)) };
}
