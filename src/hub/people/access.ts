import { type RawBuilder, sql } from 'kysely';
import { Failure } from '../../protocol/failure.ts';
import type { Workspace } from '../../protocol/views.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import type { Hub } from '../hub.ts';

export interface PersonCaller {
  kind: 'person';
  person: string;
  credential: Pick<Row<'credentials'>, 'id' | 'kind'>;
  room: null;
  /** The workspace of a call that names none. */
  workspace?: string;
}

export interface TurnCaller {
  kind: 'turn';
  /** The turn's requester. */
  person: string;
  turn: Row<'turns'>;
  /** The room in which all that it reads may be told. */
  room: string;
}

export type Caller = PersonCaller | TurnCaller;
export type Reader = Pick<Caller, 'person' | 'room'>;

/**
 * The one access rule, as a condition on a column that holds a room's id. A person reads the public rooms of their
 * workspaces, and the others of which they are a member. A turn reads what its requester may, if every person and
 * agent in its own room may read that too.
 */
export function mayRead(
  reader: { person: string | RawBuilder<unknown>; room: string | null },
  roomColumn: string,
): RawBuilder<boolean> {
  return sql<boolean>`exists (select 1 from rooms r join members m on m.workspace = r.workspace
    where r.id = ${sql.ref(roomColumn)} and m.person = ${reader.person}
    and (r.kind = 'public' or exists (select 1 from "roomMembers" i where i.room = r.id and i.member = m.person))
    and (r.id = coalesce(${reader.room}, r.id) or exists (
      select 1 from rooms own where own.id = ${reader.room} and own.workspace = r.workspace
      and (r.kind = 'public' or (own.kind <> 'public' and not exists (
        select 1 from "roomMembers" a where a.room = own.id
        and not exists (select 1 from "roomMembers" b where b.room = r.id and b.member = a.member)))))))`;
}

const roomIfReadable = prepared((db, reader: Reader & { id: string }) =>
  db.selectFrom('rooms').selectAll().where('id', '=', reader.id).where(mayRead(reader, 'rooms.id')),
);

export async function readableRoom(db: Db, { person, room }: Reader, id: string): Promise<Row<'rooms'> | undefined> {
  return (await roomIfReadable(db, { person, room, id }))[0];
}

/** A public room has all the agents of its workspace, and another room those that were added to it. */
export function hasAgent(roomColumn: string, agent: string | RawBuilder<unknown>): RawBuilder<boolean> {
  return sql<boolean>`exists (select 1 from rooms r where r.id = ${sql.ref(roomColumn)}
    and (r.kind = 'public' or exists (select 1 from "roomMembers" i where i.room = r.id and i.member = ${agent})))`;
}

/** What a caller may not read does not exist for them. */
export function found<T>(row: T | undefined, thing: string, id: string): T {
  if (row === undefined) throw new Failure('not_found', `There is no ${thing} ${id}. Check the id.`);
  return row;
}

const memberships = prepared((db, { person }: { person: string }) =>
  db
    .selectFrom('members')
    .innerJoin('workspaces', 'workspaces.id', 'members.workspace')
    .select(['workspaces.id', 'workspaces.name', 'members.role'])
    .where('members.person', '=', person)
    .orderBy('members.createdAt')
    .orderBy('members.workspace'),
);

export function workspacesOf(db: Db, person: string): Promise<Workspace[]> {
  return memberships(db, { person });
}

/** The caller's workspace with that id or name, or their usual one. A turn has only its own. */
export async function findWorkspace(db: Db, caller: Caller, given?: string): Promise<Workspace> {
  const ref = caller.kind === 'turn' ? caller.turn.workspace : (given ?? caller.workspace);
  const all = await workspacesOf(db, caller.person);
  const workspace =
    all.find(({ id }) => !ref || id === ref) ?? all.find(({ name }) => name.toLowerCase() === ref?.toLowerCase());
  if (workspace) return workspace;
  const yours = all.map(({ name }) => name).join(', ') || 'none';
  throw new Failure('not_found', `You are in no workspace ${ref ?? 'at all'}. Yours: ${yours}.`);
}

/** Call it when someone may read less, or more, than before. Their open streams end, and are judged afresh. */
export function accessChanged(tx: Tx, person: string): void {
  tx.after(() => tx.hub.bus.emit(`access:${person}`));
}

/** Calls `lost` when a stream that was opened for this caller must end. Returns the function that stops watching. */
export function watchAccess({ bus }: Hub, { person, credential }: PersonCaller, lost: () => void): () => void {
  bus.on(`access:${person}`, lost).on(`credential:${credential.id}`, lost);
  return () => bus.off(`access:${person}`, lost).off(`credential:${credential.id}`, lost);
}
