import { sql } from 'kysely';
import type { Job, JobResult } from '../../protocol/jobs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import { only } from '../db/prepared.ts';
import type { Db } from '../db/tables.ts';
import type { Hub } from '../hub.ts';
import { type Caller, found, mayRead } from '../people/access.ts';
import { stopEach } from '../turns/stop.ts';
import { replyTo, turnById, turnViews } from '../turns/turns.ts';

const ARCHIVE_MS = 24 * 60 * 60 * 1000;

export interface JobFilter {
  id?: string;
  workspace?: string;
  origin?: string;
  state?: 'working' | 'finished' | 'archived';
  before?: string;
  limit?: number;
}

/** A turn gets only the jobs that its agent has delegated in its conversation. */
export async function listJobs(hub: Hub, caller: Caller, filter: JobFilter): Promise<Job[]> {
  const { id, workspace, origin, state, before, limit = LIMITS.pageItems } = filter;
  const old = Date.now() - ARCHIVE_MS;
  // A person may ask its agent something on the side, which is no answer for the agent that delegated.
  const latest = sql<string>`(select t.id from messages m join turns t on t.id = m.turn
    where m.conversation = jobs.conversation and m.agent = jobs.agent ${sql.raw(caller.kind === 'turn' ? 'and t.parent is not null' : '')}
    order by (t."endedAt" is null) desc, m.position desc limit 1)`;
  let query = hub.db
    .selectFrom('jobs')
    .innerJoin('turns', (join) => join.on('turns.id', '=', latest))
    .innerJoin('turns as asker', 'asker.id', 'jobs.parentTurn')
    .innerJoin('agents', 'agents.id', 'asker.agent')
    .select([
      'jobs.id',
      'jobs.title',
      'jobs.room',
      'jobs.conversation',
      'jobs.origin',
      'jobs.parent',
      'jobs.parentTurn',
    ])
    .select(['jobs.createdAt', 'turns.id as turn', 'agents.id as fromId', 'agents.name as fromName'])
    .where((eb) => eb.and({ 'jobs.id': id, 'jobs.workspace': workspace, 'jobs.origin': origin }))
    .where(mayRead(caller, 'jobs.room'))
    .orderBy('jobs.id', 'desc')
    .limit(limit);
  if (caller.kind === 'turn') {
    query = query.where((eb) =>
      eb.and({ 'asker.conversation': caller.turn.conversation, 'asker.agent': caller.turn.agent }),
    );
  }
  if (before) query = query.where('jobs.id', '<', before);
  if (state === 'working') {
    const open = hub.db.selectFrom('turns').select('conversation').where('endedAt', 'is', null);
    query = query.where('jobs.conversation', 'in', open);
  } else if (state === 'finished') {
    // Or the latest turn of every job that there ever was would be looked up.
    const lately = hub.db.selectFrom('turns').select('conversation').where('endedAt', '>=', old);
    query = query.where('jobs.conversation', 'in', lately).where('turns.endedAt', '>=', old);
  } else if (state) query = query.where('turns.endedAt', '<', old);
  const rows = await query.execute();
  const turns = new Map(
    (
      await turnViews(
        hub,
        rows.map(({ turn }) => turn),
      )
    ).map((turn) => [turn.id, turn]),
  );
  return rows.map(({ fromId, fromName, ...row }) => {
    const { agent, requester, status, reason, progress, usage, endedAt } = found(turns.get(row.turn), 'turn', row.turn);
    const archived = endedAt !== null && endedAt < old;
    return {
      ...row,
      from: { id: fromId, name: fromName },
      agent,
      requester,
      status,
      reason,
      progress,
      usage,
      endedAt,
      archived,
    };
  });
}

export async function findJob(hub: Hub, caller: Caller, id: string): Promise<Job> {
  return found((await listJobs(hub, caller, { id }))[0], 'job', id);
}

export function summaryOf({ id, agent, title, status, reason, progress }: Job): JobResult {
  return { job: id, agent: agent.name, title, status, reason, progress };
}

export async function resultOf(db: Db, job: Job): Promise<JobResult> {
  if (!job.endedAt) return summaryOf(job);
  const turn = only(await turnById(db, { id: job.turn }));
  const result = { ...summaryOf(job), reply: clip(await replyTo(db, turn), LIMITS.contextChars) };
  // A turn that no device has claimed has no journal.
  if (turn.epoch === 0) return result;
  const { label } = await db
    .selectFrom('devices')
    .select('label')
    .where('id', '=', turn.device)
    .executeTakeFirstOrThrow();
  return { ...result, log: { turn: turn.id, device: label, command: `gangway transcript ${turn.id}` } };
}

/** Its ended turns too, since jobs that they delegated may still run. */
export async function cancelJob(hub: Hub, { conversation }: Job, by: string): Promise<void> {
  const turns = await hub.db
    .selectFrom('messages')
    .innerJoin('turns', 'turns.id', 'messages.turn')
    .select(['turns.id', 'turns.epoch'])
    .where('messages.conversation', '=', conversation)
    .orderBy('messages.position')
    .execute();
  await stopEach(hub, turns, by);
}
