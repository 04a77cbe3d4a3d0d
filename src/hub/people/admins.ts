import { Failure } from '../../protocol/failure.ts';
import type { Db } from '../db/tables.ts';
import { findWorkspace, type PersonCaller } from './access.ts';

/** The id of a workspace that the caller is an owner or an admin of. `deed` is what they want to do there. */
export async function findManaged(
  db: Db,
  caller: PersonCaller,
  ref: string | undefined,
  deed: string,
): Promise<string> {
  const { id, name, role } = await findWorkspace(db, caller, ref);
  if (role !== 'member') return id;
  throw new Failure('forbidden', `Only an admin of ${name} can ${deed}. Ask ${await adminsOf(db, id)}.`);
}

/** The names of a few who manage a workspace, as in "ann or bo". */
export async function adminsOf(db: Db, workspace: string): Promise<string> {
  const rows = await membersOf(db, workspace).where('role', '!=', 'member').limit(3).execute();
  return rows.map(({ name }) => name).join(' or ');
}

export function membersOf(db: Db, workspace: string) {
  return db
    .selectFrom('members')
    .innerJoin('people', 'people.id', 'members.person')
    .select(['people.id', 'people.name'])
    .where('members.workspace', '=', workspace)
    .orderBy('members.createdAt')
    .orderBy('members.person');
}
