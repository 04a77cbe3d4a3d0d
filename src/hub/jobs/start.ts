import { Failure } from '../../protocol/failure.ts';
import { settingsOf } from '../agents/agents.ts';
import { only } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { stateOf } from '../devices/devices.ts';
import type { Context } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { hold } from '../live/bus.ts';
import type { Descent } from '../turns/enqueue.ts';
import { grantsOf, turnById } from '../turns/turns.ts';
import { admitJob } from './limits.ts';
import { type Cap, capOf, capOn, within } from './rights.ts';

interface Started {
  id: string | null;
  waiting: string | null;
}

/** Starts a job's or a task's turn, once. While a person is being asked, the answer says so, and a repeat waits for them. */
export async function withinLimits(
  context: Context<'POST /tools/delegate'> | Context<'POST /tools/message_job'> | Context<'POST /tools/add_task'>,
  start: (tx: Tx) => Promise<string>,
): Promise<Started> {
  const { hub, caller } = context;
  type Outcome = Started & { refusal?: string; fresh?: boolean };
  const attempt = (): Promise<Outcome> =>
    once<Outcome>(
      context,
      async (tx) => {
        const turn = only(await turnById(tx.db, caller.turn));
        if (turn.stopAt || turn.endedAt) throw new Failure('settled', 'This turn is ending, and starts no job.');
        const obstacle = await admitJob(tx, turn);
        if (obstacle instanceof Failure) return { id: null, waiting: null, refusal: obstacle.message };
        return obstacle ? { id: null, ...obstacle } : { id: await start(tx), waiting: null };
      },
      { isFinal: ({ id }) => id !== null },
    );
  const { id, waiting, refusal } = await hold(
    hub.bus,
    'inbox',
    attempt,
    (outcome) => !outcome.waiting || outcome.fresh === true,
  );
  if (refusal) throw new Failure('job_limit', refusal);
  return { id, waiting };
}

/** What ties a turn to the one that asks for it, and holds it to that one's rights. */
export async function descentFrom(tx: Tx, asker: Row<'turns'>): Promise<{ descent: Descent; cap: Cap }> {
  const own = await tx.db
    .selectFrom(['agents', 'devices'])
    .select(['agents.name', 'agents.settings', 'devices.state'])
    .where((eb) => eb.and({ 'agents.id': asker.agent, 'devices.id': asker.device }))
    .executeTakeFirstOrThrow();
  const cap = capOf(within(capOn(asker), settingsOf(own), grantsOf(asker)), stateOf(own)?.ceiling.mode ?? 'assistant');
  cap.grants ??= capOn(asker)?.grants ?? null;
  return {
    cap,
    descent: { parent: asker.id, root: asker.root ?? asker.id, depth: asker.depth + 1, cap: JSON.stringify(cap) },
  };
}
