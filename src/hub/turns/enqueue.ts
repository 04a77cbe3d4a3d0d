import { sql } from 'kysely';
import { newId } from '../../home/tokens.ts';
import { type Grant, onlyForOwner } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import { DEVICE_REMOVED, devicesFor, settingsOf } from '../agents/agents.ts';
import { recordOfTurn } from '../audit/record.ts';
import { lockMoreDevices } from '../cluster/more-devices.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { nudge } from '../devices/holder.ts';
import { both } from '../jobs/rights.ts';
import { hasAgent } from '../people/access.ts';
import type { Place } from '../rooms/conversations.ts';
import { addMessage, type Posted } from '../rooms/post.ts';
import { askAboutRepositories } from '../tasks/clearance.ts';
import { joinTask } from '../tasks/turns.ts';
import { refuseOverBudget } from '../usage/budgets.ts';
import { claimQueued } from './dispatch.ts';
import { routeOf, spread } from './pools.ts';

type NewTurn = Place &
  Posted &
  Pick<
    Row<'turns'>,
    | 'id'
    | 'agent'
    | 'requester'
    | 'device'
    | 'prompt'
    | 'grants'
    | 'createdAt'
    | 'task'
    | 'attempt'
    | 'need'
    | 'priority'
  > &
  Descent;

export type Descent = Pick<Row<'turns'>, 'parent' | 'root' | 'depth' | 'cap'>;

/** `prompt` is the position of the message that asks, and `text` how the audit log tells of it. */
interface Request {
  requester: string;
  prompt: number;
  grants?: Grant[];
  text: string;
  /** Set in a job. */
  descent?: Descent;
}

const insertTurn = prepared((db, turn: NewTurn) => {
  const { id, workspace, room, conversation, agent, requester, device, prompt, message, position, grants, createdAt } =
    turn;
  const given = {
    id,
    workspace,
    room,
    conversation,
    agent,
    requester,
    device,
    prompt,
    message,
    position,
    grants,
    createdAt,
  };
  // Behind the requester's own open turns, and otherwise level with the head of the queue for its priority.
  const open = sql`from turns where device = ${device} and "endedAt" is null`;
  const place = sql<number>`(select coalesce(max(place), 0) from (
    select max(place) + 1 as place ${open} and requester = ${requester}
    union all select max(place) ${open} and epoch > 0
    union all select min(place) ${open} and epoch = 0 and priority = ${turn.priority}) as places)`;
  return db.insertInto('turns').values({
    ...given,
    parent: turn.parent,
    root: turn.root,
    depth: turn.depth,
    cap: turn.cap,
    ...{ task: turn.task, attempt: turn.attempt, need: turn.need, priority: turn.priority },
    place,
    parked: 0,
    status: 'queued',
    epoch: 0,
    seq: 0,
  });
});

/** Queues a turn, and claims it at once if its device is free. */
export async function enqueue(
  tx: Tx,
  place: Place,
  agent: Row<'agents'>,
  { requester, prompt, grants, text, descent }: Request,
): Promise<string> {
  const taskId = await admit(tx, place, agent);
  if (settingsOf(agent).ownerOnly) await refuseAllButOwner(tx, agent, requester);
  await refuseOverBudget(tx.db, { workspace: place.workspace, requester, agent: agent.id });
  const id = newId('trn');
  const task = taskId ? await joinTask(tx, taskId, id, requester) : undefined;
  const device = task?.device ?? (await routeOf(tx.hub, tx.db, agent, task ? undefined : place.conversation));
  const granted = both(task?.grants ?? null, grants ?? null);
  if (!tx.hub.links.has(device)) await refuseRemovedDevice(tx, agent.name, device);
  const reply = await addMessage(tx, place, { agent: agent.id, text: '', turn: id });
  if (reply.position > LIMITS.queuedPerConversation) await refuseFullQueue(tx, place.conversation);
  await insertTurn(tx.db, {
    ...place,
    ...reply,
    id,
    agent: agent.id,
    requester,
    device,
    prompt,
    grants: granted && JSON.stringify(granted),
    ...(task?.columns ?? { task: null, attempt: null, need: null, priority: 0 }),
    createdAt: Date.now(),
    parent: descent?.parent ?? null,
    root: descent?.root ?? null,
    depth: descent?.depth ?? 0,
    cap: descent?.cap ?? null,
  });
  await recordOfTurn(
    tx.db,
    { ...place, id, agent: agent.id },
    {
      action: 'turn',
      outcome: 'asked',
      subject: clip(text, LIMITS.titleChars),
      detail: grants && `grants: ${grants.join(', ')}`,
      by: requester,
    },
  );
  if (task) askAboutRepositories(tx, devicesFor(agent));
  // All that could be claimed before has been, so this turn is the only one to look for.
  const claimed = await claimQueued(tx, device, 1);
  if (claimed.length > 0) return id;
  if (agent.pool) {
    // Or a turn that is ending there would miss this one, and this one the slot that it frees.
    await lockMoreDevices(tx.db, devicesFor(agent));
    await spread(tx, device);
  }
  // What this replica knows of another's devices may be a moment old.
  for (const one of new Set([device, ...devicesFor(agent)])) nudge(tx, one);
  return id;
}

const setting = prepared((db, { room, conversation, agent }: Place & { agent: string }) =>
  db
    .selectFrom('rooms')
    .select(['archivedAt', hasAgent('rooms.id', agent).as('present')])
    .select(
      db
        .selectFrom('tasks')
        .select('id')
        .where('conversation', '=', conversation)
        .where('agent', '=', agent)
        .as('task'),
    )
    .where('id', '=', room),
);

/** Refuses an agent that cannot be asked there. Gives the task that it has there, if it has one. */
async function admit(tx: Tx, place: Place, agent: Row<'agents'>): Promise<string | null> {
  const { archivedAt, present, task } = only(await setting(tx.db, { ...place, agent: agent.id }));
  if (archivedAt) throw new Failure('archived', 'This room is archived. Restore it, or ask in another.');
  if (!present)
    throw new Failure(
      'not_in_room',
      `@${agent.name} is not in this room. A person can add it under the room's members.`,
    );
  return task;
}

async function refuseAllButOwner({ db }: Tx, agent: Row<'agents'>, requester: string): Promise<void> {
  const { owner } = await db
    .selectFrom('devices')
    .select('owner')
    .where('id', '=', agent.device)
    .executeTakeFirstOrThrow();
  if (owner !== requester) throw new Failure('forbidden', onlyForOwner(agent.name));
}

async function refuseFullQueue(tx: Tx, conversation: string): Promise<void> {
  const open = await tx.db
    .selectFrom('turns')
    .select('id')
    .where('conversation', '=', conversation)
    .where('endedAt', 'is', null)
    .execute();
  if (open.length >= LIMITS.queuedPerConversation) {
    throw new Failure('queue_full', `${open.length} turns are open in this conversation. Wait for some, or stop them.`);
  }
}

async function refuseRemovedDevice(tx: Tx, name: string, device: string): Promise<void> {
  const { removedAt } = await tx.db
    .selectFrom('devices')
    .select('removedAt')
    .where('id', '=', device)
    .executeTakeFirstOrThrow();
  if (removedAt) throw new Failure('device_removed', `@${name}: ${DEVICE_REMOVED}`);
}
