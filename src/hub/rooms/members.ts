import { sql } from 'kysely';
import { Failure } from '../../protocol/failure.ts';
import type { RoomMember } from '../../protocol/views.ts';
import { devicesFor } from '../agents/agents.ts';
import type { Db, Row } from '../db/tables.ts';

interface Filter {
  workspace: string;
  /** Without it, or with a public one, the whole workspace. */
  room?: Pick<Row<'rooms'>, 'id' | 'kind'>;
  /** An id or a handle. */
  key?: string;
  after?: string;
  limit: number;
}

/** Agents and then people, each in the order of their ids. */
export async function listMembers(db: Db, { workspace, room, key, after = '', limit }: Filter): Promise<RoomMember[]> {
  const wanted = (id: string, handle: string) =>
    sql<boolean>`${sql.ref(id)} > ${after}
      ${key === undefined ? sql`` : sql`and ${key} in (${sql.ref(id)}, ${sql.ref(handle)})`}
      ${!room || room.kind === 'public' ? sql`` : sql`and ${sql.ref(id)} in (select member from "roomMembers" where room = ${room.id})`}`;
  const agents = await db
    .selectFrom('agents')
    .select(['id', 'name', 'device', 'pool'])
    .where('workspace', '=', workspace)
    .where('removedAt', 'is', null)
    .where(wanted('id', 'name'))
    .orderBy('id')
    .limit(limit)
    .execute();
  const people = await db
    .selectFrom('members')
    .innerJoin('people', 'people.id', 'members.person')
    .select(['people.id', 'people.name', 'people.username as handle'])
    .where('members.workspace', '=', workspace)
    .where(wanted('people.id', 'people.username'))
    .orderBy('people.id')
    .limit(limit - agents.length)
    .execute();
  const devices = await db
    .selectFrom('devices')
    .innerJoin('people', 'people.id', 'devices.owner')
    .select(['devices.id', 'devices.label', 'people.name as owner'])
    .where('devices.id', 'in', ['', ...new Set(agents.flatMap(devicesFor))])
    .orderBy('devices.id')
    .execute();
  return [
    ...agents.map((agent): RoomMember => {
      const own = devices.filter(({ id }) => devicesFor(agent).includes(id));
      const where = `${own[0]?.owner}'s ${own.length > 1 ? 'computers' : 'computer'} ${own.map(({ label }) => `"${label}"`).join(', ')}`;
      return { id: agent.id, kind: 'agent', name: agent.name, handle: agent.name, records: where };
    }),
    ...people.map((person): RoomMember => ({ ...person, kind: 'person', records: null })),
  ];
}

export async function findMember(db: Db, among: Pick<Filter, 'workspace' | 'room'>, ref: string): Promise<RoomMember> {
  const [one, other] = await listMembers(db, { ...among, key: ref.replace(/^@(?=.)/, '').toLowerCase(), limit: 2 });
  if (one && other) {
    throw new Failure('conflict', `"${ref}" is both an agent, ${one.id}, and a person, ${other.id}. Give the id.`);
  }
  if (one) return one;
  const where = among.room ? 'room' : 'workspace';
  throw new Failure(
    'not_found',
    `There is nobody "${ref}" in this ${where}. Give a person's username or an agent's name.`,
  );
}
