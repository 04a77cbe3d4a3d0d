import type { DeviceEnd, Numbered, Part } from '../../protocol/events.ts';
import { foldInto, replyOf } from '../../protocol/parts.ts';
import type { Budget } from '../../protocol/usage.ts';
import { lockMoreDevices } from '../cluster/more-devices.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import { storable, type Tx, transact } from '../db/transact.ts';
import { heldLink } from '../devices/device-link.ts';
import { nudge } from '../devices/holder.ts';
import type { Hub } from '../hub.ts';
import { expireItems } from '../inbox/items.ts';
import { mailReply } from '../peers/replies.ts';
import { markMentions } from '../rooms/unread.ts';
import { revive } from '../tasks/again.ts';
import { keepTaskInStep } from '../tasks/turns.ts';
import { reasonOf, usedUpFor } from '../usage/budgets.ts';
import { countMetered, countTurn } from '../usage/count.ts';
import { dispatch } from './pools.ts';
import { announceTurn, turnById } from './turns.ts';

/** The only way a turn ends, and it ends once: its reply is written, and its token, inbox items and slot end with it. */
export async function settle(tx: Tx, turn: Row<'turns'>, end: DeviceEnd): Promise<void> {
  const ended = await close(tx, turn, end);
  if (!ended) return;
  if (await countTurn(tx, ended)) await stopQueued(tx, turn.workspace, await usedUpFor(tx.db, turn));
  await revive(tx, ended, end);
  await dispatchAfter(tx, turn);
}

/** Stops the queued turns that these budgets cover. It is called whenever one may be used up, so a claim checks none. */
export async function stopQueued(tx: Tx, workspace: string, usedUp: Budget[]): Promise<void> {
  const stopped: Row<'turns'>[] = [];
  for (const budget of usedUp) {
    const queued = await tx.db
      .selectFrom('turns')
      .selectAll()
      .where('endedAt', 'is', null)
      // By room, or SQLite would read all the workspace's turns and not just the open ones.
      .where('room', 'in', tx.db.selectFrom('rooms').select('id').where('workspace', '=', workspace))
      .where('epoch', '=', 0)
      .where(budget.subject.kind === 'agent' ? 'agent' : 'requester', '=', budget.subject.id)
      .execute();
    const reason = await reasonOf(tx.db, workspace, budget);
    for (const turn of queued) await close(tx, turn, { type: 'end', status: 'stopped', reason });
    stopped.push(...queued);
  }
  // Only now, or the end of one would have the next one claimed.
  for (const turn of stopped) await dispatchAfter(tx, turn);
}

/** Stores the tokens that the gateway has passed for these turns, some of which may have ended meanwhile. */
export function storeMetered(hub: Hub, ids: string[]): Promise<void> {
  return transact(hub, async (tx) => {
    for (const id of ids) {
      const turn = only(await turnById(tx.db, { id }));
      await countMetered(tx, turn);
      if (turn.endedAt) await stopQueued(tx, turn.workspace, await usedUpFor(tx.db, turn));
    }
  });
}

const markEnded = prepared((db, { id, epoch, status, reason, usage, endedAt }: Row<'turns'>) =>
  db
    .updateTable('turns')
    .set({ status, reason, usage, tokenHash: null, endedAt })
    .where('id', '=', id)
    .where('epoch', '=', epoch)
    .where('endedAt', 'is', null)
    .returningAll(),
);

const batchesOf = prepared((db, { id }: { id: string }) =>
  db.selectFrom('events').select('batch').where('turn', '=', id).orderBy('epoch').orderBy('seq'),
);

const insertReply = prepared((db, { turn, parts }: Row<'replies'>) => db.insertInto('replies').values({ turn, parts }));

const fillMessage = prepared((db, { id, text }: { id: string; text: string }) =>
  db.updateTable('messages').set({ text }).where('id', '=', id),
);

/** Gives the turn as it has ended, or undefined if it had already. */
async function close(tx: Tx, turn: Row<'turns'>, end: DeviceEnd): Promise<Row<'turns'> | undefined> {
  const { hub, db } = tx;
  const [ended] = await markEnded(db, {
    ...turn,
    status: end.status,
    reason: end.reason ? storable(end.reason) : null,
    usage: end.usage ? JSON.stringify(end.usage) : null,
    endedAt: Date.now(),
  });
  if (!ended) return undefined;

  const parts: Part[] = [];
  const steps = new Map<string, number>();
  const rows = await batchesOf(db, turn);
  for (const { batch } of rows) for (const { event } of JSON.parse(batch) as Numbered[]) foldInto(parts, steps, event);
  foldInto(parts, steps, end);
  await insertReply(db, { turn: turn.id, parts: JSON.stringify(parts) });
  await fillMessage(db, { id: turn.message, text: storable(replyOf(parts)) });
  await markMentions(db, turn, replyOf(parts));
  await expireItems(tx, turn);
  await keepTaskInStep(tx, ended);
  await mailReply(tx, ended, replyOf(parts));

  tx.after(() => {
    hub.intakes.get(turn.id)?.discard();
    heldLink(hub, turn.device)?.send({ type: 'release', turn: turn.id });
    hub.bus.emit(`device:${turn.device}`);
  });
  nudge(tx, turn.device);
  announceTurn(tx, turn);
  return ended;
}

const homeOf = prepared((db, { agent }: { agent: string }) =>
  db.selectFrom('agents').select('device').where('id', '=', agent),
);

async function dispatchAfter(tx: Tx, turn: Row<'turns'>): Promise<void> {
  await dispatch(tx, turn.device);
  // The agent may have moved, and its next turn here be waiting on another device.
  const agent = only(await homeOf(tx.db, turn));
  if (agent.device === turn.device) return;
  await lockMoreDevices(tx.db, [agent.device]);
  await dispatch(tx, agent.device);
}
