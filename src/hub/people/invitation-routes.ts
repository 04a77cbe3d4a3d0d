import { digest, newId, newToken } from '../../home/tokens.ts';
import { DAY_MS } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { outranks } from '../../protocol/roles.ts';
import { record } from '../audit/record.ts';
import type { Db } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import { announce } from '../live/bus.ts';
import { accessChanged, findWorkspace, found, workspacesOf } from './access.ts';
import { findManaged } from './admins.ts';
import { refuseApiToken } from './credentials.ts';
import { refuseMoreWorkspaces } from './members.ts';
import { refuseLookalike, refuseTakenUsername } from './names.ts';
import { hashPassword } from './passwords.ts';
import { profileOf } from './profiles.ts';
import { signInBrowser } from './sessions.ts';

const MAX_OPEN = 100;

export const invitationRoutes = {
  async 'GET /invitations'({ hub, caller, query }) {
    const workspace = await findManaged(hub.db, caller, query.workspace, 'see its invitations');
    const rows = await open(hub.db).where('workspace', '=', workspace).execute();
    return {
      invitations: rows.map(({ id, role, by, byName, createdAt, expiresAt }) => ({
        id,
        role,
        by: { id: by, name: byName },
        createdAt,
        expiresAt,
      })),
    };
  },

  'POST /invitations'({ hub, caller, body: { role, days, workspace: ref } }) {
    return transact(hub, async (tx) => {
      const { db } = tx;
      const workspace = await findManaged(db, caller, ref, 'invite people');
      refuseApiToken(caller);
      if (outranks(role, (await findWorkspace(db, caller, workspace)).role)) {
        throw new Failure('forbidden', 'Only an owner can invite an owner. Ask one.');
      }
      if ((await open(db).where('workspace', '=', workspace).execute()).length >= MAX_OPEN) {
        throw new Failure('too_many', `${MAX_OPEN} invitations are open, which is the limit. Revoke one.`);
      }
      const [id, code, createdAt, by] = [newId('inv'), newToken('person'), Date.now(), caller.person];
      const expiresAt = createdAt + days * DAY_MS;
      await db
        .insertInto('invitations')
        .values({ id, hash: digest(code), workspace, role, by, createdAt, expiresAt })
        .execute();
      await record(
        db,
        { workspace },
        { action: 'member', outcome: 'invited', subject: `A new ${role}`, detail: id, by },
      );
      announce(tx, workspace, { what: 'members' });
      return { id, url: `${hub.url()}/invite#${code}`, expiresAt };
    });
  },

  async 'DELETE /invitations/:id'({ hub, caller, id }) {
    await transact(hub, async (tx) => {
      const row = await open(tx.db)
        .where('invitations.id', '=', id)
        .where('workspace', 'in', (eb) =>
          eb.selectFrom('members').select('workspace').where('person', '=', caller.person),
        )
        .executeTakeFirst();
      const { workspace, role } = found(row, 'invitation', id);
      await findManaged(tx.db, caller, workspace, 'revoke invitations');
      await tx.db.deleteFrom('invitations').where('id', '=', id).execute();
      const texts = { outcome: 'invitation revoked', subject: `A new ${role}`, detail: id };
      await record(tx.db, { workspace }, { action: 'member', ...texts, by: caller.person });
      announce(tx, workspace, { what: 'members' });
    });
    return {};
  },

  async 'POST /invitations/preview'({ hub, body }) {
    const { workspace, workspaceName, role, byName } = await findInvitation(hub.db, body.code);
    return { workspace: { id: workspace, name: workspaceName }, role, by: byName };
  },

  async 'POST /invitations/accept'({ hub, caller, body }) {
    refuseApiToken(caller);
    return { workspace: await transact(hub, (tx) => accept(tx, body.code, caller.person)) };
  },

  async 'POST /accounts'({ hub, body: { code, password, ...names }, request, reply }) {
    // First, so that a stranger cannot have the hub hash.
    await findInvitation(hub.db, code);
    const person = { ...names, id: newId('per'), passwordHash: await hashPassword(password), createdAt: Date.now() };
    return transact(hub, async (tx) => {
      await refuseTakenUsername(tx.db, person);
      await tx.db.insertInto('people').values(person).execute();
      await signInBrowser(tx, person.id, { request, reply });
      return { person: person.id, workspace: await accept(tx, code, person.id) };
    });
  },
} satisfies Partial<Handlers>;

function open(db: Db) {
  return db
    .selectFrom('invitations')
    .innerJoin('people', 'people.id', 'invitations.by')
    .innerJoin('workspaces', 'workspaces.id', 'invitations.workspace')
    .selectAll('invitations')
    .select(['people.name as byName', 'workspaces.name as workspaceName'])
    .where('expiresAt', '>', Date.now())
    .orderBy('invitations.id');
}

const gone = () =>
  new Failure('link_expired', 'This invitation has been used or revoked, or has expired. Ask for a new one.');

async function findInvitation(db: Db, code: string) {
  const invitation = await open(db).where('hash', '=', digest(code)).executeTakeFirst();
  if (!invitation) throw gone();
  return invitation;
}

/** Uses up the invitation, and resolves to its workspace. */
async function accept(tx: Tx, code: string, person: string): Promise<string> {
  const { db } = tx;
  const { id, workspace, workspaceName, role, byName } = await findInvitation(db, code);
  const own = await workspacesOf(db, person);
  if (own.some((each) => each.id === workspace)) {
    throw new Failure('conflict', `You are already in ${workspaceName}. The link is still good for someone else.`);
  }
  refuseMoreWorkspaces(own);
  const profile = await profileOf(db, person);
  await refuseLookalike(db, workspace, profile);
  if (!(await db.deleteFrom('invitations').where('id', '=', id).returning('id').executeTakeFirst())) throw gone();
  await db.insertInto('members').values({ workspace, person, role, createdAt: Date.now() }).execute();
  const texts = { subject: `@${profile.username}`, detail: `As ${role}, invited by ${byName} (${id})` };
  await record(db, { workspace }, { action: 'member', outcome: 'joined', ...texts, by: person });
  accessChanged(tx, person);
  for (const what of ['members', 'devices'] as const) announce(tx, workspace, { what });
  return workspace;
}
