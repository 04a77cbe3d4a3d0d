import type { Grant } from '../../protocol/agent.ts';
import type { Usage } from '../../protocol/events.ts';
import type { Progress, Turn } from '../../protocol/views.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { announce } from '../live/bus.ts';
import { type Caller, found, mayRead, type Reader } from '../people/access.ts';
import { announceMessage } from '../rooms/post.ts';
import { whyWaiting } from './waits.ts';

const readableTurn = prepared((db, reader: Reader & { id: string }) =>
  db.selectFrom('turns').selectAll().where('id', '=', reader.id).where(mayRead(reader, 'turns.room')),
);

export async function findTurn(db: Db, caller: Caller, id: string): Promise<Row<'turns'>> {
  return found((await readableTurn(db, { ...caller, id }))[0], 'turn', id);
}

export const turnById = prepared((db, { id }: { id: string }) =>
  db.selectFrom('turns').selectAll().where('id', '=', id),
);

/** Says that a turn's status has changed. */
export function announceTurn(tx: Tx, turn: Row<'turns'>): void {
  tx.after(() => {
    tx.hub.bus.emit(`turn:${turn.id}`);
    tx.hub.bus.emit(`conversation:${turn.conversation}`);
  });
  if (turn.task) announce(tx, turn.workspace, { what: 'tasks', room: turn.room });
  if (turn.parent) announce(tx, turn.workspace, { what: 'jobs', room: turn.room });
  announceMessage(tx, turn);
}

const textOf = prepared((db, { message }: { message: string }) =>
  db.selectFrom('messages').select('text').where('id', '=', message),
);

export async function replyTo(db: Db, turn: Row<'turns'>): Promise<string> {
  return only(await textOf(db, turn)).text;
}

export function endOf(turn: Row<'turns'>): { reason?: string; usage?: Usage } {
  return { reason: turn.reason ?? undefined, usage: turn.usage ? (JSON.parse(turn.usage) as Usage) : undefined };
}

export async function turnViews(hub: Hub, ids: string[]): Promise<Omit<Turn, 'reply'>[]> {
  if (ids.length === 0) return [];
  const rows = await hub.db
    .selectFrom('turns')
    .innerJoin('agents', 'agents.id', 'turns.agent')
    .innerJoin('people', 'people.id', 'turns.requester')
    .selectAll('turns')
    .select(['agents.name as agentName', 'people.name as requesterName'])
    .where('turns.id', 'in', ids)
    .execute();
  return Promise.all(
    rows.map(async (row) => {
      const wait = await whyWaiting(hub, row);
      return {
        id: row.id,
        conversation: row.conversation,
        agent: { id: row.agent, name: row.agentName },
        requester: { id: row.requester, name: row.requesterName },
        status: wait && row.status === 'running' ? 'waiting' : row.status,
        ...(wait ? { reason: wait } : endOf(row)),
        progress: row.progress ? (JSON.parse(row.progress) as Progress) : null,
        createdAt: row.createdAt,
        startedAt: row.startedAt,
        endedAt: row.endedAt,
      };
    }),
  );
}

export function grantsOf(turn: Row<'turns'>): Grant[] | null {
  return turn.grants ? (JSON.parse(turn.grants) as Grant[]) : null;
}
