import { sql } from 'kysely';
import { devicesFor, placedOn } from '../agents/agents.ts';
import { lockMoreDevices } from '../cluster/more-devices.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { nudge } from '../devices/holder.ts';
import type { Hub } from '../hub.ts';
import { attemptOf } from '../tasks/turns.ts';
import { claimQueued, freeSlots, isFirstInSeat } from './dispatch.ts';

/** Fills a device's free slots, and gives the turns that are left to other devices of their pools. */
export async function dispatch(tx: Tx, device: string): Promise<void> {
  await claimQueued(tx, device);
  nudge(tx, device);
  await spread(tx, device);
}

const siblingsOf = prepared((db, { device }: { device: string }) =>
  db
    .selectFrom('devices')
    .select('id')
    .where('owner', '=', db.selectFrom('devices').select('owner').where('id', '=', device))
    .where('removedAt', 'is', null),
);

/** Where a new turn queues: where its conversation's session is, or else on the first device that could run it. */
export async function routeOf(hub: Hub, db: Db, agent: Row<'agents'>, conversation?: string): Promise<string> {
  if (!agent.pool) return agent.device;
  const pool = await siblingsOf(db, agent);
  const last = conversation && (await lastDevice(db, agent.id, conversation));
  const devices = [last, ...devicesFor(agent)].flatMap((one) => pool.find(({ id }) => id === one)?.id ?? []);
  return devices.find((device) => canRun(hub, device, agent.id)) ?? devices[0] ?? agent.device;
}

const pooledOn = prepared((db, { device }: { device: string }) =>
  db.selectFrom('agents').select(['id', 'device', 'pool']).where('pool', 'is not', null).where(placedOn(device)),
);

/** For a device that has just gone: its queued turns start elsewhere, now or as soon as a slot is free. */
export async function spreadFromGone(tx: Tx, device: string): Promise<void> {
  const agents = await pooledOn(tx.db, { device });
  if (agents.length === 0 || (await queuedFor(tx.db, agents, 1)).length === 0) return;
  const others = [...new Set(agents.flatMap(devicesFor))].filter((one) => one !== device && tx.hub.links.has(one));
  // A turn that is ending there frees a slot that this cannot see yet, and takes this device for present.
  await lockMoreDevices(tx.db, others);
  await spread(tx, device);
  // So does one that ends before its replica has heard.
  for (const other of others) nudge(tx, other);
}

/** How many queued turns are looked at first. Mostly those fill every slot that is free. */
const FIRST_LOOK = 16;

/**
 * Of the agents that have this device in a pool, starts elsewhere each turn that cannot start where it is queued.
 * A conversation leaves the device that has its session and its files only when that one cannot run it at all, and a
 * task's attempt never leaves its worktree.
 */
export async function spread(tx: Tx, device: string): Promise<void> {
  let agents = await pooledOn(tx.db, { device });
  /** Agents and devices, in pairs, for which a claim has been tried in vain. */
  const full = new Set<string>();
  for (let limit = FIRST_LOOK; ; limit *= 8) {
    agents = await withRoom(tx, agents);
    if (agents.length === 0) return;
    const turns = await queuedFor(tx.db, agents, limit);
    await move(tx, turns, full);
    if (turns.length < limit) return;
  }
}

type Pooled = Pick<Row<'agents'>, 'id' | 'device' | 'pool'>;

/** Those that have a free slot on a device that could run them. */
async function withRoom(tx: Tx, agents: Pooled[]): Promise<Pooled[]> {
  const roomy: Pooled[] = [];
  for (const agent of agents) {
    for (const device of devicesFor(agent).filter((one) => canRun(tx.hub, one, agent.id))) {
      if (!roomy.includes(agent) && (await freeSlots(tx, device)) > 0) roomy.push(agent);
    }
  }
  return roomy;
}

function queuedFor(db: Db, agents: Pooled[], limit: number) {
  const ids = agents.map(({ id }) => id);
  return db
    .selectFrom('turns')
    .innerJoin('agents', 'agents.id', 'turns.agent')
    .select(['turns.id', 'turns.agent', 'turns.conversation', 'turns.device as at', 'agents.device', 'agents.pool'])
    .select(['turns.task', 'turns.attempt', 'turns.need'])
    .where('turns.agent', 'in', ids)
    .where('turns.endedAt', 'is', null)
    .where('turns.epoch', '=', 0)
    .where(isFirstInSeat)
    .orderBy('turns.priority', 'desc')
    .orderBy('turns.place')
    .orderBy('turns.createdAt')
    .limit(sql.lit(limit))
    .execute();
}

async function move(tx: Tx, turns: Awaited<ReturnType<typeof queuedFor>>, full: Set<string>): Promise<void> {
  const { db, hub } = tx;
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
      await lockMoreDevices(db, [at, other]);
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

const lastDevices = prepared((db, { agent, conversation }: { agent: string; conversation: string }) => {
  const seat = db
    .selectFrom('turns')
    .select('device')
    .where('conversation', '=', conversation)
    .where('agent', '=', agent);
  return db.selectNoFrom([
    seat.where('endedAt', 'is', null).where('epoch', '>', 0).limit(1).as('claimed'),
    seat.where('startedAt', 'is not', null).orderBy('prompt', 'desc').limit(1).as('started'),
  ]);
});

async function lastDevice(db: Db, agent: string, conversation: string): Promise<string | undefined> {
  const { claimed, started } = only(await lastDevices(db, { agent, conversation }));
  return claimed ?? started ?? undefined;
}
