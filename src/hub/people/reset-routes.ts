import { digest, newToken } from '../../home/tokens.ts';
import { DAY_MS } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { outranks } from '../../protocol/roles.ts';
import { recordOfPerson } from '../audit/record.ts';
import type { Db } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import { cutOff } from '../devices/cut-off.ts';
import { devicesOf } from '../devices/devices.ts';
import { changed } from '../devices/register.ts';
import type { Handlers } from '../http/handler.ts';
import { stopEach } from '../turns/stop.ts';
import { workspacesOf } from './access.ts';
import { findManaged } from './admins.ts';
import { refuseApiToken, revoke } from './credentials.ts';
import { forgetGuesses } from './guesses.ts';
import { findMember } from './members.ts';
import { hashPassword } from './passwords.ts';
import { hubOwner, profileOf } from './profiles.ts';
import { signInBrowser } from './sessions.ts';

export const resetRoutes = {
  'POST /members/:id/reset'({ hub, caller, id, body }) {
    return transact(hub, async ({ db }) => {
      const workspace = await findManaged(db, caller, body.workspace, 'make a reset link');
      refuseApiToken(caller);
      const { id: person, username } = await findMember(db, workspace, id);
      const refusal = await whyNot(db, caller.person, person, caller.credential.kind === 'owner');
      if (refusal) throw new Failure('forbidden', `You cannot reset the password of @${username}. ${refusal}`);
      const code = newToken('person');
      const reset = { person, hash: digest(code), by: caller.person, expiresAt: Date.now() + DAY_MS };
      await db
        .insertInto('resets')
        .values(reset)
        .onConflict((conflict) => conflict.column('person').doUpdateSet(reset))
        .execute();
      await recordOfPerson(db, person, {
        action: 'member',
        outcome: 'reset link made',
        subject: `@${username}`,
        by: caller.person,
      });
      return { url: `${hub.url()}/reset#${code}`, expiresAt: reset.expiresAt };
    });
  },

  async 'POST /resets/preview'({ hub, body }) {
    const { username } = await profileOf(hub.db, (await findReset(hub.db, body.code)).person);
    return { username };
  },

  async 'POST /resets'({ hub, body, request, reply }) {
    // First, so that a stranger cannot have the hub hash.
    await findReset(hub.db, body.code);
    const passwordHash = await hashPassword(body.password);
    const person = await transact(hub, async (tx) => {
      const { db } = tx;
      const { person, by } = await findReset(db, body.code);
      const { username } = await profileOf(db, person);
      await db.deleteFrom('resets').where('person', '=', person).execute();
      await db.deleteFrom('invitations').where('by', '=', person).execute();
      await db.updateTable('people').set({ passwordHash }).where('id', '=', person).execute();
      await forgetGuesses(db, username);
      await revoke(tx, person, () => true);
      await unpairDevices(tx, person);
      // Whoever had their old password may have made these.
      await db.updateTable('triggers').set({ paused: 1 }).where('maker', '=', person).execute();
      const made = db.selectFrom('triggers').select('id').where('maker', '=', person);
      await db.updateTable('schedules').set({ nextAt: null }).where('id', 'in', made).execute();
      const detail = `With a link from ${(await profileOf(db, by)).name}`;
      await recordOfPerson(db, person, {
        action: 'member',
        outcome: 'password reset',
        subject: `@${username}`,
        detail,
      });
      await signInBrowser(tx, person, { request, reply });
      return person;
    });
    // A turn holds a token of its requester's too.
    const open = hub.db.selectFrom('turns').select(['id', 'epoch']).where('endedAt', 'is', null);
    await stopEach(hub, await open.where('requester', '=', person).execute(), person);
    return {};
  },
} satisfies Partial<Handlers>;

/** Whoever holds the link becomes the person, so it must open no workspace where its maker does not stand higher. */
async function whyNot(db: Db, admin: string, person: string, onHub: boolean): Promise<string | null> {
  const owner = (await hubOwner(db))?.id;
  if (owner === person) {
    return "The hub's owner sets a new one with `gangway member password`, on the hub's computer.";
  }
  // Whoever is at the hub's computer can read its database anyway.
  if (onHub && admin === owner) return null;
  const own = new Map((await workspacesOf(db, admin)).map(({ id, role }) => [id, role]));
  const theirs = await workspacesOf(db, person);
  if (theirs.length > 0 && theirs.every(({ id, role }) => outranks(own.get(id) ?? 'member', role))) return null;
  return 'That takes a higher role than theirs in every workspace that they are in. The owner of the hub can run `gangway member reset` on its computer.';
}

/** Judged again at each use: roles may have changed since the link was made. */
async function findReset(db: Db, code: string) {
  const reset = await db
    .selectFrom('resets')
    .selectAll()
    .where('hash', '=', digest(code))
    .where('expiresAt', '>', Date.now())
    .executeTakeFirst();
  if (reset && !(await whyNot(db, reset.by, reset.person, true))) return reset;
  throw new Failure('link_expired', 'This reset link has been used, or is no longer good. Ask an admin for a new one.');
}

/** Only someone at the computer can pair it again, so the link is no way onto it. */
async function unpairDevices(tx: Tx, owner: string): Promise<void> {
  const unpaired = { tokenHash: null, pairingHash: null, pairingExpiresAt: null };
  await tx.db.updateTable('devices').set(unpaired).where('owner', '=', owner).execute();
  for (const device of await devicesOf(tx.db, owner)) {
    await changed(tx, device, 'unpaired');
    await cutOff(tx, device, 'unpaired');
  }
}
