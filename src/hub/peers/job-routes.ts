import { LIMITS } from '../../protocol/limits.ts';
import type { PeerJob } from '../../protocol/peers.ts';
import { clip } from '../../protocol/text.ts';
import { findAgent } from '../agents/agents.ts';
import { only } from '../db/prepared.ts';
import type { Db } from '../db/tables.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import type { Hub } from '../hub.ts';
import { hold } from '../live/bus.ts';
import { findWorkspace, found, mayRead, type PersonCaller } from '../people/access.ts';
import { stopEach } from '../turns/stop.ts';
import { replyTo, turnById, turnViews } from '../turns/turns.ts';
import { logOf } from './mail.ts';
import { findPeer } from './peers.ts';
import { askInThread, startThread } from './threads.ts';

export const peerJobRoutes = {
  async 'POST /peers/:id/jobs'(context) {
    const { hub, caller, id, body } = context;
    const job = await once(context, async (tx) => {
      const peer = await findPeer(tx.db, caller.person, id);
      const agent = await findAgent(tx.db, (await findWorkspace(tx.db, caller, body.workspace)).id, body.agent);
      const thread = await startThread(tx, peer, agent, { kind: 'job', title: body.task, grants: body.grants });
      await askInThread(tx, caller, { peer, thread, agent, text: body.task });
      return thread.id;
    });
    return resultOf(hub, await findJob(hub.db, caller, job));
  },

  async 'GET /peers/:id/jobs'({ hub, caller, id, query }) {
    await findPeer(hub.db, caller.person, id);
    const jobs = await jobsOf(hub.db, caller).where('t.peer', '=', id).limit(query.limit).execute();
    return { jobs: await Promise.all(jobs.map((job) => summaryOf(hub, job))) };
  },

  async 'POST /peer-jobs/:id/messages'(context) {
    const { hub, caller, id, body } = context;
    await once(context, async (tx) => {
      const thread = await findJob(tx.db, caller, id);
      const peer = await findPeer(tx.db, caller.person, thread.peer);
      const agent = await findAgent(tx.db, thread.workspace, thread.agent);
      return askInThread(tx, caller, { peer, thread, agent, text: body.text });
    });
    return resultOf(hub, await findJob(hub.db, caller, id));
  },

  async 'POST /peer-jobs/:id/wait'({ hub, caller, id, body }) {
    const job = await findJob(hub.db, caller, id);
    const done = ({ ended }: PeerJob) => ended || !body.hold;
    return hold(hub.bus, `conversation:${job.conversation}`, () => resultOf(hub, job), done);
  },

  async 'POST /peer-jobs/:id/cancel'({ hub, caller, id }) {
    await findJob(hub.db, caller, id);
    await stopEach(hub, await turnsOf(hub.db, id).execute(), caller.person);
    return {};
  },
} satisfies Partial<Handlers>;

function jobsOf(db: Db, caller: PersonCaller) {
  return db
    .selectFrom('peerThreads as t')
    .innerJoin('peers', 'peers.id', 't.peer')
    .innerJoin('conversations', 'conversations.id', 't.conversation')
    .innerJoin('rooms', 'rooms.id', 'conversations.room')
    .selectAll('t')
    .select(['conversations.title', 'rooms.workspace'])
    .where((eb) => eb.and({ 'peers.person': caller.person, 't.kind': 'job' }))
    .where(mayRead(caller, 'rooms.id'))
    .orderBy('t.id', 'desc');
}

async function findJob(db: Db, caller: PersonCaller, id: string) {
  return found(await jobsOf(db, caller).where('t.id', '=', id).executeTakeFirst(), 'job', id);
}

/** Newest first, and only the session's own: what its owner asks on the side is no answer for it. */
function turnsOf(db: Db, job: string) {
  return db
    .selectFrom('peerTurns')
    .innerJoin('turns', 'turns.id', 'peerTurns.turn')
    .select(['turns.id', 'turns.epoch'])
    .where('peerTurns.thread', '=', job)
    .orderBy('turns.position', 'desc');
}

async function summaryOf(hub: Hub, { id: job, title }: { id: string; title: string }): Promise<PeerJob> {
  const { id } = await turnsOf(hub.db, job).limit(1).executeTakeFirstOrThrow();
  const { agent, status, reason, progress, endedAt } = only(await turnViews(hub, [id]));
  const log = await logOf(hub.db, id);
  return { job, title, agent: agent.name, status, reason, progress, ended: endedAt !== null, log };
}

async function resultOf(hub: Hub, job: { id: string; title: string }): Promise<PeerJob> {
  const summary = await summaryOf(hub, job);
  if (!summary.ended) return summary;
  const reply = await replyTo(hub.db, only(await turnById(hub.db, { id: summary.log.turn })));
  return { ...summary, reply: clip(reply, LIMITS.contextChars) };
}
