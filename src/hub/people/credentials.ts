import { sql } from 'kysely';
import { digest, isToken, newId, newToken } from '../../home/tokens.ts';
import { DAY_MS } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import { type Caller, mayRead, type PersonCaller } from './access.ts';

export const LIFETIME_MS = { link: DAY_MS, session: 90 * DAY_MS, cli: 365 * DAY_MS, api: null, owner: null } as const;

export async function issue(
  db: Db,
  person: string,
  kind: Row<'credentials'>['kind'],
  name: string = kind,
): Promise<{ id: string; name: string; createdAt: number; token: string }> {
  const token = newToken('person');
  const shown = { id: newId('tok'), name, createdAt: Date.now() };
  const lifetime = LIFETIME_MS[kind];
  await db
    .insertInto('credentials')
    .values({ ...shown, kind, person, hash: digest(token), expiresAt: lifetime && shown.createdAt + lifetime })
    .execute();
  return { ...shown, token };
}

/** Ends those of a person's credentials that `which` picks, and their open streams. */
export async function revoke(
  { db, hub, after }: Tx,
  person: string,
  which: (credential: Row<'credentials'>) => boolean,
): Promise<Row<'credentials'>[]> {
  const all = await db
    .selectFrom('credentials')
    .selectAll()
    .where('person', '=', person)
    .orderBy('id', 'desc')
    .execute();
  const ended = all.filter(which);
  for (const { id } of ended) {
    await db.deleteFrom('credentials').where('id', '=', id).execute();
    after(() => hub.bus.emit(`credential:${id}`));
  }
  return ended;
}

/** Or it could outlive its own revocation. */
export function refuseApiToken({ credential }: PersonCaller): void {
  if (credential.kind === 'api') {
    throw new Failure('forbidden', 'An API token makes no other token, link or password. Use the app or the CLI.');
  }
}

/** The code is in the fragment, which a browser sends to no server, so that no proxy can log it. */
export async function loginUrlFor(hub: Hub, person: string): Promise<string> {
  return `${hub.url()}/login#${(await issue(hub.db, person, 'link')).token}`;
}

const credentialByHash = prepared((db, { hash }: { hash: string }) =>
  db.selectFrom('credentials').select(['id', 'person', 'kind', 'expiresAt']).where('hash', '=', hash),
);

const turnByHash = prepared((db, { hash }: { hash: string }) =>
  db
    .selectFrom('turns')
    .selectAll()
    .where('tokenHash', '=', hash)
    .where(mayRead({ person: sql.ref('turns.requester'), room: null }, 'turns.room')),
);

/** Who holds this token. A device's token and a sign-in code make no caller. */
export async function callerWith(db: Db, token: string): Promise<Caller | undefined> {
  const hash = digest(token);
  if (isToken('turn', token)) {
    const [turn] = await turnByHash(db, { hash });
    return turn && { kind: 'turn', person: turn.requester, turn, room: turn.room };
  }
  const [row] = await credentialByHash(db, { hash });
  if (!row || row.kind === 'link' || (row.expiresAt ?? Infinity) < Date.now()) return undefined;
  return { kind: 'person', person: row.person, credential: row, room: null };
}
