import { sql } from 'kysely';
import type { Attachment } from '../../protocol/views.ts';
import { detach } from '../attachments/attach.ts';
import type { Db, Row } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { announce } from '../live/bus.ts';
import { isOutage } from './outage.ts';
import type { Batches } from './retention.ts';

const PAGE = 100;
const MESSAGES = 100;

/**
 * Without these, each deleted row would have its foreign keys checked by a scan. They are made only where
 * conversations are deleted, since every turn pays for them.
 */
const REFERENCES = {
  turns: ['conversation', 'message', 'parent', 'task'],
  inbox: ['turn'],
  mail: ['turn'],
  firings: ['turn'],
  jobs: ['parent', 'parentTurn'],
  peerThreads: ['conversation'],
};

interface Room {
  id: string;
  workspace: string;
  kind: Row<'rooms'>['kind'];
}

/** Deletes the conversations in which, with all their jobs, nothing has happened since `before`. */
export async function* forgetIdle(hub: Hub, before: number): Batches {
  for (const [table, columns] of Object.entries(REFERENCES)) {
    for (const column of columns) {
      const index = `create index if not exists "retention_${table}_${column}" on "${table}" ("${column}") where "${column}" is not null`;
      await transact(hub, ({ db }) => sql.raw(index).execute(db));
      yield;
    }
  }
  for (const room of await hub.db.selectFrom('rooms').select(['id', 'workspace', 'kind']).execute()) {
    for await (const id of oldIn(hub.db, room, before)) {
      try {
        while (await transact(hub, (tx) => deleteSome(tx, room, id, before))) yield;
      } catch (err) {
        if (isOutage(err)) throw err;
        hub.log.error({ err, conversation: id }, 'could not delete an idle conversation');
      }
      yield;
    }
    yield;
  }
}

async function* oldIn(db: Db, room: Room, before: number): AsyncGenerator<string> {
  for (let after: { updatedAt: number; id: string } | undefined = { updatedAt: 0, id: '' }; after; ) {
    const { updatedAt, id } = after;
    const page: { updatedAt: number; id: string }[] = await db
      .selectFrom('conversations')
      .select(['updatedAt', 'id'])
      .where('room', '=', room.id)
      .where('job', 'is', null)
      .where('updatedAt', '<', before)
      .where(({ eb, refTuple, tuple }) => eb(refTuple('updatedAt', 'id'), '>', tuple(updatedAt, id)))
      .orderBy('updatedAt')
      .orderBy('id')
      .limit(PAGE)
      .execute();
    for (const one of page) yield one.id;
    after = page.at(-1);
  }
}

/** Goes from the newest job's last message backwards, as later things refer to earlier ones. True if more is left. */
async function deleteSome(tx: Tx, room: Room, root: string, before: number): Promise<boolean> {
  const { db } = tx;
  const family = [root];
  for (const origin of family) {
    const jobs = await db
      .selectFrom('jobs')
      .select('conversation')
      .where('origin', '=', origin)
      .orderBy('id')
      .execute();
    family.push(...jobs.map((job) => job.conversation));
  }
  if (await inUse(db, family, before)) return false;
  const conversation = family.at(-1) ?? root;
  if ((await deleteMessages(db, room, conversation)) === MESSAGES) return true;
  const task = db.selectFrom('tasks').select('id').where('conversation', '=', conversation);
  await db.deleteFrom('attempts').where('task', 'in', task).execute();
  for (const table of ['tasks', 'jobs', 'peerThreads'] as const)
    await db.deleteFrom(table).where('conversation', '=', conversation).execute();
  await db.deleteFrom('conversations').where('id', '=', conversation).execute();
  announce(tx, room.workspace, { what: 'conversation', room: room.id, conversation });
  return conversation !== root;
}

async function inUse(db: Db, family: string[], before: number): Promise<boolean> {
  const recent = db.selectFrom('conversations').select('id').where('id', 'in', family).where('updatedAt', '>=', before);
  const atWork = db
    .selectFrom('turns')
    .select('id')
    .where('conversation', 'in', family)
    .where((eb) => eb('endedAt', 'is', null).or('endedAt', '>=', before));
  // An unsettled task has work on a device that only it leads to.
  const unsettled = db
    .selectFrom('tasks')
    .select('id')
    .where('conversation', 'in', family)
    .where((eb) => eb('outcome', 'is', null).or('outcome', 'in', ['pr', 'held']).or('updatedAt', '>=', before));
  return (await recent.unionAll(atWork).unionAll(unsettled).limit(1).executeTakeFirst()) !== undefined;
}

/** The last few, with their turns and attachments. Gives their number. */
async function deleteMessages(db: Db, room: Room, conversation: string): Promise<number> {
  const messages = await db
    .selectFrom('messages')
    .select(['id', 'attachments'])
    .where('conversation', '=', conversation)
    .orderBy('position', 'desc')
    .limit(MESSAGES)
    .execute();
  if (messages.length === 0) return 0;
  const ids = messages.map(({ id }) => id);
  const turns = db.selectFrom('turns').select('id').where('message', 'in', ids);
  // Only its turn keeps an audit entry from admins, so those of other rooms must go with it.
  if (room.kind === 'public') {
    const entries = db.updateTable('audit').where('turn', 'in', turns);
    await entries.set({ subject: 'A deleted message' }).where('outcome', '=', 'asked').execute();
    await entries.set({ turn: null }).execute();
  }
  for (const table of ['events', 'replies', 'inbox', 'peerTurns', 'audit'] as const)
    await db.deleteFrom(table).where('turn', 'in', turns).execute();
  for (const table of ['mail', 'firings', 'deliveries'] as const)
    await db.updateTable(table).set({ turn: null }).where('turn', 'in', turns).execute();
  await db.updateTable('schedules').set({ lastTurn: null }).where('lastTurn', 'in', turns).execute();
  // A task that an agent has added outlives the conversation it came from, and its `cap` keeps that agent's rights.
  for (const column of ['parent', 'root'] as const)
    await db.updateTable('turns').set(column, null).where(column, 'in', turns).execute();
  await db.deleteFrom('turns').where('message', 'in', ids).execute();
  await db.deleteFrom('messages').where('id', 'in', ids).execute();
  for (const { attachments } of messages) await detach(db, JSON.parse(attachments) as Attachment[]);
  return messages.length;
}
