import { existsSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { version } from '../../../package.json';
import { Failure } from '../../protocol/failure.ts';
import { versionOf } from '../db/migrations.ts';
import { keyFileOf } from '../db/open.ts';
import { readKey } from '../db/shared-key.ts';
import { Vault } from '../db/vault.ts';
import { encode, FORMAT, type Header } from './format.ts';
import { certificateOf, databaseOf, inTransaction, originOf, type Place, type Progress } from './place.ts';
import { readRows } from './rows.ts';
import { schemaAt } from './schema.ts';
import { refuseExisting, writeWhole } from './write-whole.ts';

interface Options {
  force?: boolean;
  progress?: Progress;
}

/** Writes one snapshot of the hub to `file`, a whole path. It changes nothing, so the hub may run or not. */
export async function backUp(place: Place, file: string, { force = false, progress }: Options = {}) {
  const { home, postgres } = place;
  const database = databaseOf(place);
  const noHub = new Failure('not_found', `There is no hub in ${database}. Check GANGWAY_HOME, or give --database-url.`);
  if (!postgres && !existsSync(home.database)) throw noHub;
  if (file.startsWith(home.hub + sep))
    throw new Failure('usage', `${home.hub} is the hub's own folder. Keep its backup elsewhere.`);
  refuseExisting(file, force);

  return inTransaction(place, 'read', async (db) => {
    const schema = await versionOf(db);
    if (schema === 0) throw noHub;
    // After the snapshot has begun: a key is made before anything is sealed with it.
    const own = new Vault(keyFileOf(home, postgres)).key();
    const key = postgres ? await readKey(db, postgres, own) : own;
    const header: Header = {
      ...{ format: FORMAT, schema, gangway: version, createdAt: Date.now() },
      origin: existsSync(home.journals) ? originOf(home) : null,
      key: key?.toString('base64') ?? null,
      certificate: existsSync(certificateOf(home)) ? readFileSync(certificateOf(home), 'utf8') : null,
    };
    let rows = 0;
    async function* batches() {
      for await (const batch of readRows(db, await schemaAt(schema))) {
        rows += batch.rows.length;
        progress?.(batch.table, rows);
        yield batch;
      }
    }
    const bytes = await writeWhole(file, encode(header, batches()), force);
    return { file, database, schema, rows, bytes };
  });
}
