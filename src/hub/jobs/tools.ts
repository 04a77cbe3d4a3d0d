import { sql } from 'kysely';
import { newId } from '../../home/tokens.ts';
import type { Grant } from '../../protocol/agent.ts';
import type { AnswerOf } from '../../protocol/api.ts';
import { devicesFor, findAgent, settingsOf } from '../agents/agents.ts';
import { only } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import { announce, hold } from '../live/bus.ts';
import { hasAgent } from '../people/access.ts';
import { findRoom, type Place, startConversation } from '../rooms/conversations.ts';
import { addMessage } from '../rooms/post.ts';
import { enqueue } from '../turns/enqueue.ts';
import { announceTurn, grantsOf, turnById } from '../turns/turns.ts';
import { cancelJob, findJob, listJobs, resultOf, summaryOf } from './jobs.ts';
import { progressOf } from './progress.ts';
import { descentFrom, withinLimits } from './start.ts';

export const jobTools = {
  'POST /tools/report_progress': ({ hub, caller: { turn }, body }) =>
    transact(hub, async (tx) => {
      const progress = progressOf(body);
      await tx.db
        .updateTable('turns')
        .set({ progress: JSON.stringify(progress) })
        .where('id', '=', turn.id)
        .execute();
      announceTurn(tx, turn);
      return {};
    }),

  async 'POST /tools/list_agents'({ hub, caller }) {
    const { workspace, room } = caller.turn;
    const agents = await hub.db
      .selectFrom(['agents', 'rooms'])
      .selectAll('agents')
      .where((eb) => eb.and({ 'agents.workspace': workspace, 'rooms.id': room }))
      .where('agents.removedAt', 'is', null)
      .where(hasAgent('rooms.id', sql.ref('agents.id')))
      .orderBy('agents.name')
      .execute();
    return {
      agents: agents.map((agent) => {
        const { name, mode, harnesses } = settingsOf(agent);
        return {
          name,
          mode,
          harness: harnesses[0]?.harness ?? '',
          online: devicesFor(agent).some((id) => hub.links.has(id)),
        };
      }),
      jobs: (await listJobs(hub, caller, { origin: await originOf(hub, caller.turn) })).map(summaryOf),
    };
  },

  'POST /tools/delegate': (context) =>
    startJob(context, async (tx) => {
      const { caller, body } = context;
      const { workspace, room, conversation, id: parentTurn } = caller.turn;
      const agent = await findAgent(tx.db, workspace, body.agent);
      const place = await startConversation(tx.db, await findRoom(tx.db, caller, room), body.task);
      const above = await tx.db
        .selectFrom('jobs')
        .selectAll()
        .where('conversation', '=', conversation)
        .executeTakeFirst();
      const id = newId('job');
      const { title } = await tx.db
        .updateTable('conversations')
        .set({ job: id })
        .where('id', '=', place.conversation)
        .returning('title')
        .executeTakeFirstOrThrow();
      const lineage = { parentTurn, parent: above?.id, origin: above?.origin ?? conversation };
      await tx.db
        .insertInto('jobs')
        .values({ ...place, ...lineage, id, title, agent: agent.id, createdAt: Date.now() })
        .execute();
      await handOn(tx, caller.turn, place, agent, body.task, body.grants);
      return id;
    }),

  async 'POST /tools/message_job'(context) {
    const { hub, caller, body } = context;
    const { id, room, conversation, agent, turn } = await findJob(hub, caller, body.job);
    return startJob(context, async (tx) => {
      const { workspace } = caller.turn;
      const grants = grantsOf(only(await turnById(tx.db, { id: turn }))) ?? undefined;
      await handOn(
        tx,
        caller.turn,
        { workspace, room, conversation },
        await findAgent(tx.db, workspace, agent.id),
        body.text,
        grants,
      );
      return id;
    });
  },

  async 'POST /tools/wait_job'({ hub, caller, body }) {
    const look = () => findJob(hub, caller, body.job);
    const job = await look();
    const channel = `conversation:${job.conversation}` as const;
    return resultOf(hub.db, body.hold ? await hold(hub.bus, channel, look, ({ endedAt }) => endedAt !== null) : job);
  },

  async 'POST /tools/cancel_job'({ hub, caller, body }) {
    await cancelJob(hub, await findJob(hub, caller, body.job), caller.person);
    return {};
  },
} satisfies Partial<Handlers>;

async function originOf({ db }: Pick<Tx, 'db'>, { conversation }: Row<'turns'>): Promise<string> {
  const job = await db.selectFrom('jobs').select('origin').where('conversation', '=', conversation).executeTakeFirst();
  return job?.origin ?? conversation;
}

/** Posts the asker's words in the job's conversation, and queues a turn that has no right that the asker lacks. */
async function handOn(
  tx: Tx,
  asker: Row<'turns'>,
  place: Place,
  agent: Row<'agents'>,
  text: string,
  grants?: Grant[],
): Promise<void> {
  const { descent } = await descentFrom(tx, asker);
  const { position } = await addMessage(tx, place, { agent: asker.agent, text });
  await enqueue(tx, place, agent, { requester: asker.requester, prompt: position, grants, text, descent });
  announce(tx, place.workspace, { what: 'jobs', room: place.room });
}

async function startJob(...given: Parameters<typeof withinLimits>): Promise<AnswerOf<'POST /tools/delegate'>> {
  const { id, waiting } = await withinLimits(...given);
  return { job: id, waiting };
}
