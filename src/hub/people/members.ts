import { Failure } from '../../protocol/failure.ts';
import type { Member } from '../../protocol/people.ts';
import { outranks, ROLES, type Role } from '../../protocol/roles.ts';
import { devicesFor, sendAgents } from '../agents/agents.ts';
import { record } from '../audit/record.ts';
import type { Db } from '../db/tables.ts';
import { storable, type Tx, transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { announce } from '../live/bus.ts';
import { stopEach } from '../turns/stop.ts';
import { accessChanged } from './access.ts';
import { membersOf } from './admins.ts';

const MAX_WORKSPACES = 50;

type Membership = Member & { workspace: string };

export function memberViews(db: Db, workspace: string) {
  return membersOf(db, workspace)
    .select(['people.username', 'members.role', 'members.createdAt as joinedAt'])
    .clearOrderBy()
    .orderBy('people.username');
}

/** By id or username. */
export async function findMember(db: Db, workspace: string, ref: string): Promise<Membership> {
  const key = storable(ref).toLowerCase().replace(/^@/, '');
  const member = await memberViews(db, workspace)
    .where((eb) => eb.or({ 'people.id': key, 'people.username': key }))
    // An id wins over a username that spells it.
    .clearOrderBy()
    .orderBy((eb) => eb('people.id', '=', key), 'desc')
    .executeTakeFirst();
  if (!member) throw new Failure('not_found', `This workspace has no member ${ref}. See \`gangway member list\`.`);
  return { ...member, workspace };
}

export function refuseMoreWorkspaces(own: unknown[]): void {
  if (own.length >= MAX_WORKSPACES) {
    throw new Failure('too_many', `You are in ${MAX_WORKSPACES} workspaces, which is the limit. Leave one.`);
  }
}

/** Gives a member another role, or with null takes them off the list. */
export async function setRole(tx: Tx, { id, workspace, username }: Membership, role: Role | null): Promise<void> {
  const { db } = tx;
  // Locks the workspace, so that two owners cannot each leave it to the other.
  await db
    .updateTable('workspaces')
    .set((eb) => ({ name: eb.ref('name') }))
    .where('id', '=', workspace)
    .execute();
  const row = role
    ? db.updateTable('members').set({ role }).where('person', '=', id).where('workspace', '=', workspace)
    : db.deleteFrom('members').where('person', '=', id).where('workspace', '=', workspace);
  await row.execute();
  if (!(await membersOf(db, workspace).where('role', '=', 'owner').executeTakeFirst())) {
    throw new Failure('conflict', `@${username} is the workspace's only owner. Make another member an owner first.`);
  }
  // An invitation is good for as long as its maker could make it again.
  const lost = ROLES.filter((each) => !role || role === 'member' || outranks(each, role));
  await db
    .deleteFrom('invitations')
    .where((eb) => eb.and({ workspace, by: id }))
    .where((eb) => eb.or(lost.map((each) => eb('role', '=', each))))
    .execute();
  accessChanged(tx, id);
  announce(tx, workspace, { what: 'members' });
}

/** Takes the member that `find` gives out of the workspace, with their open turns and the agents on their devices. */
export async function removeMember(hub: Hub, by: string, find: (db: Db) => Promise<Membership>): Promise<void> {
  const open = await transact(hub, async (tx) => {
    const member = await find(tx.db);
    const { id, workspace, username } = member;
    await setRole(tx, member, null);
    const outcome = by === id ? 'left' : 'removed';
    await record(tx.db, { workspace }, { action: 'member', outcome, subject: `@${username}`, by });
    const agents = await removeAgents(tx, member, by);
    await tx.db
      .deleteFrom('roomMembers')
      .where('member', 'in', [id, ...agents])
      .where('room', 'in', (eb) => eb.selectFrom('rooms').select('id').where('workspace', '=', workspace))
      .execute();
    for (const what of ['rooms', 'agents', 'devices'] as const) announce(tx, workspace, { what });
    return (
      tx.db
        .selectFrom('turns')
        .select(['id', 'epoch'])
        // By room, or SQLite would read all the workspace's turns and not just the open ones.
        .where('room', 'in', tx.db.selectFrom('rooms').select('id').where('workspace', '=', workspace))
        .where('endedAt', 'is', null)
        .where((eb) => eb.or([eb('requester', '=', id), ...agents.map((agent) => eb('agent', '=', agent))]))
        .execute()
    );
  });
  await stopEach(hub, open, by);
}

async function removeAgents(tx: Tx, { id, workspace }: Membership, by: string): Promise<string[]> {
  const agents = await tx.db
    .updateTable('agents')
    .set({ removedAt: Date.now() })
    .where('workspace', '=', workspace)
    .where('removedAt', 'is', null)
    .where('device', 'in', (eb) => eb.selectFrom('devices').select('id').where('owner', '=', id))
    .returningAll()
    .execute();
  for (const { id: agent, name } of agents) {
    await record(tx.db, { workspace, agent }, { action: 'agent', outcome: 'removed', subject: `@${name}`, by });
  }
  for (const device of new Set(agents.flatMap(devicesFor))) await sendAgents(tx, device);
  return agents.map((agent) => agent.id);
}
