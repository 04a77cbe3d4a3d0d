import { readFile } from 'node:fs/promises';
import { hostname, userInfo } from 'node:os';
import writeFileAtomic from 'write-file-atomic';
import { newId } from '../../home/tokens.ts';
import { Handle } from '../../protocol/agent.ts';
import { isPostgres, lock } from '../db/locks.ts';
import type { Db } from '../db/tables.ts';
import { callerWith, issue } from './credentials.ts';
import { hubOwner } from './profiles.ts';
import { addWorkspace } from './workspaces.ts';

/** The hub's owner, made with a first workspace on the first start. Sees to it that their token file works. */
export async function ensureOwner(db: Db, tokenFile: string): Promise<string> {
  const { id, name, username } = await db.transaction().execute(async (trx) => {
    await lock(trx, 'writes');
    return (await hubOwner(trx)) ?? found(trx);
  });
  if (!username) {
    const handle = Handle.safeParse(name.replaceAll(/[. ]/g, '-')).data ?? 'owner';
    await db.updateTable('people').set({ username: handle }).where('id', '=', id).execute();
  }
  const saved = await readFile(tokenFile, 'utf8').catch(() => '');
  if (!(await callerWith(db, saved.trim()))) {
    // Each replica has a token of its own.
    const place = `${hostname()} ${tokenFile}`;
    await db
      .deleteFrom('credentials')
      .where((eb) => eb.and({ kind: 'owner' as const, name: isPostgres(db) ? place : undefined }))
      .execute();
    await writeFileAtomic(tokenFile, (await issue(db, id, 'owner', place)).token, { mode: 0o600 });
  }
  return id;
}

async function found(db: Db) {
  const person = { id: newId('per'), name: accountName(), username: '', createdAt: Date.now() };
  await db.insertInto('people').values(person).execute();
  await addWorkspace(db, person.id, 'Personal');
  return person;
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no account.
    return 'owner';
  }
}
