import { randomBytes, scryptSync } from 'node:crypto';
import pg from 'pg';
import { digest } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { KEY_BYTES, seal, unseal } from './cipher.ts';
import { lock } from './locks.ts';
import type { Db, Row } from './tables.ts';

const USE = ['hub key'];

/** How a hub reaches PostgreSQL. */
export interface Postgres {
  url: string;
  /** GANGWAY_HUB_KEY. */
  passphrase?: string;
}

/**
 * The key that all replicas seal with. The database holds it wrapped, under the passphrase or else its own password,
 * neither of which is in a dump. With `copy`, this replica's own from an earlier start, it outlasts a change of those.
 */
export function sharedKey(db: Db, postgres: Postgres, copy: Buffer | undefined): Promise<Buffer> {
  return db.transaction().execute(async (trx) => {
    await lock(trx, 'writes');
    const row = await trx.selectFrom('hubKeys').selectAll().executeTakeFirst();
    if (!row) return storeKey(trx, postgres, randomBytes(KEY_BYTES));
    const { key, rewrap } = unwrap(row, postgres, copy);
    return rewrap ? storeKey(trx, postgres, key) : key;
  });
}

/** As `sharedKey`, but it writes nothing. */
export async function readKey(db: Db, postgres: Postgres, copy: Buffer | undefined): Promise<Buffer | undefined> {
  const row = await db.selectFrom('hubKeys').selectAll().executeTakeFirst();
  return row && unwrap(row, postgres, copy).key;
}

/** Call it before a provider's key goes into the database. */
export async function refuseBareKey(db: Db): Promise<void> {
  const row = await db.selectFrom('hubKeys').selectAll().executeTakeFirst();
  if (!row || !openWith('', row)) return;
  throw new Failure(
    'conflict',
    "A dump of the hub's database would reveal a provider's key, since its URL has no password. Set GANGWAY_HUB_KEY to a long random text, the same for each replica, and start again.",
  );
}

function openWith(phrase: string, { salt, wrapped }: Row<'hubKeys'>): string | undefined {
  return unseal(scryptSync(phrase, salt, KEY_BYTES), wrapped, USE);
}

function unwrap(row: Row<'hubKeys'>, postgres: Postgres, copy: Buffer | undefined): { key: Buffer; rewrap: boolean } {
  const phrases = phrasesOf(postgres);
  for (const [index, phrase] of phrases.entries()) {
    const opened = openWith(phrase, row);
    if (opened) return { key: Buffer.from(opened, 'base64'), rewrap: index > 0 };
  }
  // A replica that was started without the passphrase, or the password, must not weaken the wrapping for all.
  if (copy && fingerprintOf(copy) === row.fingerprint)
    return { key: copy, rewrap: phrases[0] !== '' && row.salt.startsWith(kindOf(postgres)) };
  throw new Failure(
    'hub_key',
    "The hub's key is wrapped under another GANGWAY_HUB_KEY, or an earlier password of the database. Set GANGWAY_HUB_KEY to that.",
  );
}

export async function storeKey(db: Db, postgres: Postgres, key: Buffer): Promise<Buffer> {
  const salt = `${kindOf(postgres)} ${randomBytes(16).toString('hex')}`;
  const wrapped = seal(scryptSync(phrasesOf(postgres)[0] ?? '', salt, KEY_BYTES), key.toString('base64'), USE);
  const row = { fingerprint: fingerprintOf(key), salt, wrapped };
  await db
    .insertInto('hubKeys')
    .values({ id: 1, ...row })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
  return key;
}

const fingerprintOf = (key: Buffer): string => digest(key.toString('base64'));
const kindOf = ({ passphrase }: Postgres): string => (passphrase ? 'passphrase' : 'password');

/** The best first. */
function phrasesOf({ url, passphrase }: Postgres): string[] {
  const { password } = new pg.Client({ connectionString: url });
  return [...new Set([passphrase || [], password || [], ''].flat())];
}
