import type { AttemptRef, AttemptState } from '../../protocol/attempts.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Outcome } from '../../protocol/tasks.ts';
import { findAgent } from '../agents/agents.ts';
import { recordOfTurn } from '../audit/record.ts';
import type { Row } from '../db/tables.ts';
import { storable, type Tx, transact } from '../db/transact.ts';
import type { Link } from '../devices/link.ts';
import type { Context, Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import type { Hub } from '../hub.ts';
import type { PersonCaller } from '../people/access.ts';
import { postAsPerson } from '../rooms/post.ts';
import { enqueue } from '../turns/enqueue.ts';
import { attemptOf, changeTask, taskById } from './turns.ts';
import { findTask, taskView } from './views.ts';

const LAND_MS = 10 * 60_000;

export const reviewRoutes = {
  async 'GET /tasks/:id/changes'({ hub, caller, id }) {
    const { link, ref } = await reach(hub, caller, id);
    return link.relay('changes', ref);
  },

  async 'POST /tasks/:id/diff'({ hub, caller, id, body }) {
    const { link, ref } = await reach(hub, caller, id);
    return link.relay('diff', { ...ref, ...body });
  },

  'POST /tasks/:id/review': (context) =>
    once(context, async (tx) => {
      const { caller, id, body } = context;
      const task = await findTask(tx.db, caller, id);
      const attempt = await attemptOf(tx.db, id, task.attempt);
      const text = reviewText(body, attempt && (JSON.parse(attempt.state) as AttemptState).base);
      const { position } = await postAsPerson(tx, caller, task, { text, attachments: [] });
      await changeTask(tx, task, { revivals: 0 });
      const agent = await findAgent(tx.db, task.workspace, task.agent);
      return { turn: await enqueue(tx, task, agent, { requester: caller.person, prompt: position, text }) };
    }),

  async 'POST /tasks/:id/land'({ hub, caller, id, body }) {
    const { task, link, ref } = await reach(hub, caller, id);
    if (link.device.owner !== caller.person) {
      throw new Failure(
        'forbidden',
        `Only the owner of ${link.device.label} can merge or push, since it is done with their repository and credentials. Ask them.`,
      );
    }
    refuseUnlessIdle(task);
    const landed = await link.relay('land', { ...ref, landing: body }, LAND_MS);
    await transact(hub, async (tx) => {
      const now = await taskById(tx.db, id);
      if (landed.conflicts.length > 0) return;
      if (body.action === 'push') return audit(tx, now, 'pushed', landed.detail, caller.person);
      if (now.outcome !== 'merged' || !now.outcomeBy)
        await conclude(tx, now, body.action === 'merge' ? 'merged' : 'pr', landed.detail, caller.person);
    });
    return { ...landed, task: await taskView(hub, caller, id) };
  },

  async 'POST /tasks/:id/hold'({ hub, caller, id, body: { reason } }) {
    await transact(hub, async (tx) => {
      const task = await findTask(tx.db, caller, id);
      refuseUnlessIdle(task);
      if (reason !== null || task.outcome === 'held')
        await conclude(tx, task, reason === null ? null : 'held', reason, caller.person);
    });
    return taskView(hub, caller, id);
  },

  async 'POST /tasks/:id/discard'({ hub, caller, id }) {
    const task = await findTask(hub.db, caller, id);
    refuseUnlessIdle(task);
    const { attempt, canLand } = await taskView(hub, caller, id);
    if (!canLand && task.requester !== caller.person)
      throw new Failure(
        'forbidden',
        "Only whoever added a task, or its device's owner, can discard it. Hold it instead.",
      );
    if (attempt) await reach(hub, caller, id).then(({ link, ref }) => link.relay('discard', ref, LAND_MS));
    await transact(hub, (tx) =>
      conclude(tx, task, 'discarded', attempt && `${attempt.branch} was at ${attempt.head}.`, caller.person),
    );
    return taskView(hub, caller, id);
  },
} satisfies Partial<Handlers>;

/** `by` is null for what a device has found. */
export async function conclude(
  tx: Tx,
  task: Row<'tasks'>,
  outcome: Outcome | null,
  detail: string | null,
  by: string | null,
): Promise<void> {
  const idle = task.state !== 'queued' && task.state !== 'working';
  const state = outcome === null || outcome === 'held' ? 'review' : 'closed';
  await changeTask(tx, task, {
    outcome,
    outcomeDetail: detail && storable(detail),
    outcomeBy: outcome && by,
    ...(idle && { state }),
  });
  await audit(tx, task, outcome ?? 'taken up again', detail, by);
}

function audit(tx: Tx, task: Row<'tasks'>, outcome: string, detail: string | null, by: string | null): Promise<void> {
  return recordOfTurn(
    tx.db,
    { ...task, id: task.turn ?? '' },
    { action: 'task', outcome, subject: task.id, detail: detail ?? undefined, by: by ?? undefined },
  );
}

function refuseUnlessIdle({ state, outcome }: Row<'tasks'>): void {
  if (state === 'queued' || state === 'working')
    throw new Failure('not_ended', 'This task is still under way. Wait for it, or cancel it.');
  if (outcome === 'merged' || outcome === 'discarded')
    throw new Failure('settled', `This task has been ${outcome} already.`);
}

async function reach(
  hub: Hub,
  caller: PersonCaller,
  id: string,
): Promise<{ task: Row<'tasks'>; link: Link; ref: AttemptRef }> {
  const task = await findTask(hub.db, caller, id);
  const attempt = await attemptOf(hub.db, id, task.attempt);
  if (!attempt) throw new Failure('not_found', 'This task has no branch yet.');
  const link = hub.links.get(attempt.device);
  if (!link)
    throw new Failure('device_offline', 'The device that has its branch is offline. Wake it, or start Gangway there.');
  return { task, link, ref: { task: id, attempt: task.attempt } };
}

function reviewText({ text, comments, update }: Context<'POST /tasks/:id/review'>['body'], base = 'the base'): string {
  const code = (words: string): string => {
    const ticks = '`'.repeat(Math.max(0, ...(words.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return `${ticks} ${words.replace(/\p{Cc}/gu, ' ').trim()} ${ticks}`;
  };
  const lines = comments.map(({ path, line, side, code: quoted, text }) =>
    [
      `On ${code(`${path}:${line}`)}${side === 'old' ? ', as it was before' : ''}:`,
      quoted.trim() && `> ${code(quoted)}`,
      text,
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
  const updating =
    update &&
    `${code(base)} has moved on, and your worktree has it. Merge it into your branch, and resolve any conflict.`;
  return [text, updating, ...lines].filter(Boolean).join('\n\n');
}
