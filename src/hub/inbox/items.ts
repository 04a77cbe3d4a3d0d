import type { Answer, DeviceEvent, InboxRequest, Outcome } from '../../protocol/events.ts';
import type { InboxItem } from '../../protocol/views.ts';
import { type Deed, recordOfTurn } from '../audit/record.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { announce } from '../live/bus.ts';
import { mayRead, type PersonCaller } from '../people/access.ts';

type EventOf<T> = Extract<DeviceEvent, { type: T }>;

export async function openItem(
  tx: Tx,
  turn: Row<'turns'>,
  { item, request, timeoutMs }: EventOf<'ask'>,
): Promise<void> {
  const createdAt = Date.now();
  await tx.db
    .insertInto('inbox')
    .values({
      id: item,
      turn: turn.id,
      request: JSON.stringify(request),
      state: 'open',
      createdAt,
      expiresAt: createdAt + timeoutMs,
    })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  announce(tx, turn.workspace, { what: 'inbox', item });
}

/** The device's outcome stands, also over an answer that reached it too late. */
export function closeItem(tx: Tx, turn: Row<'turns'>, { item, outcome }: EventOf<'answered'>): Promise<void> {
  return close(tx, turn, outcome, item);
}

export function expireItems(tx: Tx, turn: Row<'turns'>): Promise<void> {
  return close(tx, turn, 'expired');
}

type Closing = { turn: string; state: Outcome; closedAt: number };

const closing = (db: Db, { turn, state, closedAt }: Closing) =>
  db
    .updateTable('inbox')
    .set({ state, closedAt })
    .where('turn', '=', turn)
    .where('closedAt', 'is', null)
    .returning(['id', 'request']);

const closeAll = prepared(closing);

async function close(tx: Tx, turn: Row<'turns'>, state: Outcome, id?: string): Promise<void> {
  const values = { turn: turn.id, state, closedAt: Date.now() };
  const items = await (id === undefined
    ? closeAll(tx.db, values)
    : closing(tx.db, values).where('id', '=', id).execute());
  for (const item of items) {
    if (state === 'expired')
      await recordOfTurn(tx.db, turn, { ...deedOf(JSON.parse(item.request) as InboxRequest), outcome: state });
    announce(tx, turn.workspace, { what: 'inbox', item: item.id });
  }
}

export function deedOf(request: InboxRequest): Omit<Deed, 'outcome'> {
  if (request.kind === 'question') return { action: 'question', subject: request.question };
  return { action: 'approval', subject: `${request.tool}: ${request.title}`, detail: request.why };
}

/** Sends the device the answers that it has not confirmed. */
export async function resendAnswers(tx: Tx, turn: Pick<Row<'turns'>, 'id' | 'device'>): Promise<void> {
  const items = await tx.db
    .selectFrom('inbox')
    .select(['id', 'answer'])
    .where('turn', '=', turn.id)
    .where('closedAt', 'is', null)
    .execute();
  tx.after(() => {
    for (const { id: item, answer } of items) {
      if (answer)
        tx.hub.links
          .get(turn.device)
          ?.send({ type: 'answer', turn: turn.id, item, answer: JSON.parse(answer) as Answer });
    }
  });
}

/** One item that the caller may read, or all open ones. */
export async function readItems(db: Db, caller: PersonCaller, id?: string): Promise<InboxItem[]> {
  const rows = await db
    .selectFrom('inbox')
    .innerJoin('turns', 'turns.id', 'inbox.turn')
    .innerJoin('agents', 'agents.id', 'turns.agent')
    .innerJoin('devices', 'devices.id', 'turns.device')
    .innerJoin('people as requesters', 'requesters.id', 'turns.requester')
    .leftJoin('people as answerers', 'answerers.id', 'inbox.answeredBy')
    .selectAll('inbox')
    .select(mayRead(caller, 'turns.room').as('readable'))
    .select(['turns.conversation', 'turns.room', 'turns.agent', 'turns.requester', 'devices.owner'])
    .select(['agents.name as agentName', 'requesters.name as requesterName', 'answerers.name as answererName'])
    // An approval acts on its device, so that device's owner sees it, also from a room that they are not in.
    .where((eb) => eb.or([mayRead(caller, 'turns.room'), eb('devices.owner', '=', caller.person)]))
    .where((eb) => (id ? eb('inbox.id', '=', id) : eb('inbox.closedAt', 'is', null).and('inbox.state', '=', 'open')))
    .orderBy('inbox.createdAt')
    .orderBy('inbox.id')
    .execute();
  return rows.flatMap((row) => {
    const request = JSON.parse(row.request) as InboxRequest;
    if (!row.readable && request.kind !== 'approval') return [];
    return {
      id: row.id,
      ...request,
      turn: row.turn,
      conversation: row.conversation,
      room: row.room,
      agent: { id: row.agent, name: row.agentName },
      requester: { id: row.requester, name: row.requesterName },
      state: row.state,
      answer: row.answer ? (JSON.parse(row.answer) as Answer) : null,
      answeredBy: row.answeredBy ? { id: row.answeredBy, name: row.answererName ?? '' } : null,
      canAnswer: answerersOf(request, row).includes(caller.person),
      createdAt: row.createdAt,
      expiresAt: row.expiresAt,
    };
  });
}

/** An approval acts on the owner's computer, so it is theirs to give; a question is for whoever asked for the work. */
export function answerersOf(
  request: InboxRequest,
  { owner, requester }: { owner: string; requester: string },
): string[] {
  if (request.kind === 'question') return [requester];
  return request.requesterMayAnswer && requester !== owner ? [owner, requester] : [owner];
}
