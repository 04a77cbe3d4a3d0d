import { type Expression, type ExpressionBuilder, type SqlBool, sql } from 'kysely';
import { digest, newToken } from '../../home/tokens.ts';
import type { Run } from '../../protocol/link.ts';
import { isPostgres, lockDevice } from '../db/locks.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Db, Row, Tables } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { heldLink } from '../devices/device-link.ts';
import { nudge } from '../devices/holder.ts';
import { keepTaskInStep } from '../tasks/turns.ts';
import { briefOf } from './brief.ts';
import { Intake } from './intake.ts';
import { announceTurn } from './turns.ts';

function claimed(db: Db, device: string) {
  return db
    .selectFrom('turns as busy')
    .where('busy.device', '=', device)
    .where('busy.endedAt', 'is', null)
    .where('busy.epoch', '>', 0);
}

const claimsOf = prepared((db, { device }: { device: string }) => claimed(db, device).selectAll());

export function claimedOn(db: Db, device: string): Promise<Row<'turns'>[]> {
  return claimsOf(db, { device });
}

/** Also where any turn would do: without an order, PostgreSQL may read the whole table to find one. */
function firstInOrder(db: Db) {
  return db
    .selectFrom('turns')
    .orderBy('turns.priority', 'desc')
    .orderBy('turns.place')
    .orderBy('turns.createdAt')
    .limit(1);
}

function firstQueued(db: Db, device: string) {
  return firstInOrder(db)
    .select('turns.id')
    .where('turns.device', '=', device)
    .where('turns.endedAt', 'is', null)
    .where('turns.epoch', '=', 0);
}

const loadOf = prepared((db, { device }: { device: string }) =>
  claimed(db, device)
    .where('busy.parked', '=', 0)
    .select((eb) => [eb.fn.countAll<number>().as('used'), firstQueued(db, device).as('anyQueued')]),
);

export async function freeSlots({ hub, db }: Tx, device: string): Promise<number> {
  const slots = hub.links.get(device)?.slots;
  return slots ? slots - only(await loadOf(db, { device })).used : 0;
}

/** The agents that have a turn under way on a device, and the folders they work in. */
export function atWork(db: Db, device: string) {
  return claimed(db, device)
    .innerJoin('agents as worker', 'worker.id', 'busy.agent')
    .where('busy.parked', '<', 2)
    .where('busy.task', 'is', null);
}

/** An agent has one turn at a time in a conversation. */
export function isFirstInSeat({ not, exists, selectFrom }: ExpressionBuilder<Tables, 'turns'>): Expression<SqlBool> {
  return not(
    exists(
      selectFrom('turns as earlier')
        .select('earlier.id')
        .whereRef('earlier.conversation', '=', 'turns.conversation')
        .whereRef('earlier.agent', '=', 'turns.agent')
        .whereRef('earlier.position', '<', 'turns.position')
        .where('earlier.endedAt', 'is', null),
    ),
  );
}

/** `held` has the agents that want for a lane, and `cleared` the needs that the device can meet. */
type Offer = { device: string; held: string; cleared: string; depth: number };

// A turn whose folder is in use, or whose agent is held, stays queued: it would only hold a slot. Only the head of
// each agent's queue is looked at, and that of the tasks, which need no folder: a long queue that must wait costs nothing.
const nextToClaim = prepared((db, { device, held, cleared, depth }: Offer) => {
  const head = firstQueued(db, device)
    .where(sql<SqlBool>`${held} not like '%' || turns.agent || '%'`)
    .where(sql<SqlBool>`(turns.need is null or ${cleared} like '%' || turns.need || '%')`)
    .where('turns.depth', '>=', depth)
    .where(isFirstInSeat);
  const firstAgent = sql`select min(agent) from turns where device = ${device} and "endedAt" is null`;
  const foldersInUse = atWork(db, device).select('worker.folder').where('worker.folder', 'is not', null);
  const heads = sql<string>`(
    with recursive waiting (id) as (
      select (${firstAgent})
      union all select (${firstAgent} and agent > waiting.id) from waiting where waiting.id is not null)
    select ${head.where(sql<SqlBool>`turns.agent = waiting.id`)} from waiting
    where ${held} not like '%' || waiting.id || '%'
    and (select folder is null or folder not in ${foldersInUse} from agents where agents.id = waiting.id)
    union all select ${head.where('turns.task', 'is not', null)})`;
  return firstInOrder(db).selectAll('turns').where('turns.id', 'in', heads);
});

type Claim = Pick<Row<'turns'>, 'id' | 'epoch' | 'status' | 'tokenHash' | 'unheard'>;

const storeClaim = prepared((db, { id, epoch, status, tokenHash, unheard }: Claim) =>
  db.updateTable('turns').set({ epoch, status, tokenHash, unheard }).where('id', '=', id),
);

const reserve = prepared((db, { id, device, epoch }: Pick<Row<'turns'>, 'id' | 'device' | 'epoch'>) =>
  db
    .updateTable('turns')
    .set({ epoch })
    .where('id', '=', id)
    .where('device', '=', device)
    .where('epoch', '=', 0)
    .where('endedAt', 'is', null)
    .returning('id'),
);

/** Fills a connected device's free slots from its queue, and gives the ids of those turns. */
export async function claimQueued(tx: Tx, device: string, most = Infinity): Promise<string[]> {
  const link = tx.hub.links.get(device);
  const claims: string[] = [];
  if (!link) return claims;
  await lockDevice(tx.db, device);
  const { used, anyQueued } = only(await loadOf(tx.db, { device }));
  const room = anyQueued ? Math.min(most, link.slots - used) : 0;
  while (claims.length < room) {
    const { holds, draining } = link.state;
    // A device that is draining still takes jobs, for which its turns may be waiting.
    const [turn] = await nextToClaim(tx.db, {
      device,
      held: Object.keys(holds).join(),
      cleared: [...link.repositories].flatMap(([need, problem]) => (problem === null ? need : [])).join(),
      depth: draining ? 1 : 0,
    });
    if (!turn) break;
    const epoch = turn.epoch + 1;
    // Another replica may have moved it to another device of its pool.
    if (isPostgres(tx.db) && (await reserve(tx.db, { id: turn.id, device, epoch })).length === 0) continue;
    // The holder of the link hands it over, since that is where its events will come in.
    if (heldLink(tx.hub, device)) await handOver(tx, turn, epoch);
    else nudge(tx, device);
    claims.push(turn.id);
  }
  return claims;
}

/** Sends a claim to its device with a new token: the first time, and on each connection until the turn has ended. */
export async function handOver(tx: Tx, turn: Row<'turns'>, epoch: number): Promise<void> {
  const { hub } = tx;
  const token = newToken('turn');
  const { unheard, ...brief } = await briefOf(tx.db, turn);
  const fresh = turn.status === 'queued' ? { status: 'running' as const, unheard } : {};
  const claim = { ...turn, ...fresh, epoch, tokenHash: digest(token) };
  await storeClaim(tx.db, claim);
  await keepTaskInStep(tx, claim);
  const run: Run = { type: 'run', turn: turn.id, epoch, acked: turn.seq, token, ...brief };
  tx.after(() => {
    hub.links.get(turn.device)?.send(run);
    // One that is behind the database has been overtaken by another replica's.
    if (hub.intakes.get(turn.id)?.isBehind(turn.seq)) hub.intakes.get(turn.id)?.discard();
    const intake = hub.intakes.get(turn.id) ?? new Intake(hub, claim);
    hub.intakes.set(turn.id, intake);
    if (turn.stopAt) intake.stop();
  });
  announceTurn(tx, turn);
}
