import { devicesFor, placedOn } from '../agents/agents.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { nudge } from '../devices/holder.ts';
import type { Hub } from '../hub.ts';
import { attemptOf } from '../tasks/turns.ts';
import { claimQueued, isFirstInSeat } from './dispatch.ts';

/** Fills a device's free slots, and gives the turns that are left to other devices of their pools. */
export async function dispatch(tx: Tx, device: string): Promise<void> {
  await claimQueued(tx, device);
  nudge(tx, device);
  await spread(tx, device);
}

/** Where a new turn queues: where its conversation's session is, or else on the first device that could run it. */
export async function routeOf(hub: Hub, db: Db, agent: Row<'agents'>, conversation?: string): Promise<string> {
  if (!agent.pool) return agent.device;
  const pool = await db
    .selectFrom('devices')
    .select('id')
    .where('id', 'in', devicesFor(agent))
    .where('removedAt', 'is', null)
    .execute();
  const last = conversation && (await lastDevice(db, agent.id, conversation));
  const devices = [last, ...devicesFor(agent)].flatMap((one) => pool.find(({ id }) => id === one)?.id ?? []);
  return devices.find((device) => canRun(hub, device, agent.id)) ?? devices[0] ?? agent.device;
}

/**
 * Of the agents that have this device in a pool, starts elsewhere each turn that cannot start where it is queued.
 * A conversation leaves the device that has its session and its files only when that one cannot run it at all, and a
 * task's attempt never leaves its worktree.
 */
export async function spread(tx: Tx, device: string): Promise<void> {
  const { db, hub } = tx;
  const turns = await db
    .selectFrom('agents')
    .innerJoin('turns', 'turns.agent', 'agents.id')
    .select(['turns.id', 'turns.agent', 'turns.conversation', 'turns.device as at', 'agents.device', 'agents.pool'])
    .select(['turns.task', 'turns.attempt', 'turns.need'])
    .where('agents.pool', 'is not', null)
    .where(placedOn(device))
    .where('turns.endedAt', 'is', null)
    .where('turns.epoch', '=', 0)
    .where(isFirstInSeat)
    .orderBy('turns.priority', 'desc')
    .orderBy('turns.place')
    .orderBy('turns.createdAt')
    .execute();
  /** Agents and devices, in pairs, for which a claim has been tried in vain. */
  const full = new Set<string>();
  for (const turn of turns) {
    const { agent, conversation, at } = turn;
    const pair = (device: string): string => `${agent} ${turn.need} ${device}`;
    const others = devicesFor(turn).filter(
      (one) => one !== at && !full.has(pair(one)) && canRun(hub, one, agent, turn.need),
    );
    if (others.length === 0) continue;
    const settled = turn.task
      ? await attemptOf(db, turn.task, turn.attempt ?? 0)
      : canRun(hub, at, agent) && (await lastDevice(db, agent, conversation)) === at;
    if (settled) continue;
    const moveTo = (to: string): Promise<unknown> =>
      db
        .updateTable('turns')
        .set({ device: to })
        .where((eb) => eb.and({ conversation, agent, epoch: 0 }))
        .where('endedAt', 'is', null)
        .execute();
    for (const other of others) {
      await moveTo(other);
      if ((await claimQueued(tx, other, 1)).includes(turn.id)) break;
      full.add(pair(other));
      await moveTo(at);
    }
    tx.after(() => hub.bus.emit(`device:${at}`));
  }
}

function canRun(hub: Hub, device: string, agent: string, need: string | null = null): boolean {
  const link = hub.links.get(device);
  return (
    !!link && !link.state.draining && !link.state.problems[agent] && !link.state.holds[agent] && link.hasCleared(need)
  );
}

async function lastDevice(db: Db, agent: string, conversation: string): Promise<string | undefined> {
  const last = await db
    .selectFrom('turns')
    .select('device')
    .where((eb) => eb.and({ conversation, agent }))
    .where((eb) => eb.or([eb('startedAt', 'is not', null), eb.and([eb('epoch', '>', 0), eb('endedAt', 'is', null)])]))
    .orderBy('prompt', 'desc')
    .limit(1)
    .executeTakeFirst();
  return last?.device;
}
