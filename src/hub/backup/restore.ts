import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { takeLock } from '../../home/lock.ts';
import { makePrivateFolder } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { KEY_BYTES } from '../db/cipher.ts';
import { migrateIn, SCHEMA_VERSION } from '../db/migrations.ts';
import { keyFileOf, rememberDatabase } from '../db/open.ts';
import { refuseBareKey, storeKey } from '../db/shared-key.ts';
import { dropDoubtfulWork, releaseLocalDevice } from './carry-on.ts';
import { decode } from './format.ts';
import { certificateOf, databaseOf, inTransaction, originOf, type Place, type Progress } from './place.ts';
import { writeRows } from './rows.ts';
import { schemaAt, suspendReferences } from './schema.ts';
import { vacate } from './vacate.ts';

interface Options {
  /** The old hub has not run since the backup, so what was waiting in it is still to do. */
  keepQueue?: boolean;
  /** This is the computer whose `gangway up` was backed up, though its name or its home has changed. */
  sameComputer?: boolean;
  progress?: Progress;
}

/** Makes the backup in `file` the hub of a place that has none. If it rejects, the hub there is as it was. */
export async function restore(place: Place, file: string, { keepQueue, sameComputer, progress }: Options = {}) {
  const { home, postgres } = place;
  const header = await decode(file, SCHEMA_VERSION);
  for (const folder of [home.run, home.hub]) makePrivateFolder(folder);
  const held = takeLock(home, 'hub');
  if (!held) throw new Failure('running', `A hub is running from ${home.root}. Run \`gangway stop\` first.`);
  const undos: (() => void)[] = [];
  try {
    const outcome = await inTransaction(place, 'write', async (db) => {
      await vacate(db, place);
      await migrateIn(db, header.schema);
      const schema = await schemaAt(header.schema);
      const checkReferences = await suspendReferences(db, schema);
      let rows = 0;
      await decode(file, header.schema, async (batch) => {
        await writeRows(db, schema, batch);
        rows += batch.rows.length;
        progress?.(batch.table, rows);
      });
      await checkReferences();
      await migrateIn(db);
      const interrupted = keepQueue ? 0 : await dropDoubtfulWork(db);
      const unpaired = sameComputer || header.origin === originOf(home) ? null : await releaseLocalDevice(db);

      // By its key, a home knows that its hub is on PostgreSQL, and not in the SQLite file that it may still have.
      const key = header.key ? Buffer.from(header.key, 'base64') : postgres && randomBytes(KEY_BYTES);
      // Before the commit: a crash between the two leaves a hub that is still empty, not one without its key.
      if (key) {
        if (postgres) await storeKey(db, postgres, key);
        if (await db.selectFrom('fuelKeys').select('provider').executeTakeFirst()) await refuseBareKey(db);
        putFile(keyFileOf(home, postgres), key, undos);
      }
      if (header.certificate) putFile(certificateOf(home), Buffer.from(header.certificate), undos);
      return { rows, interrupted, unpaired };
    }).catch((error) => {
      for (const undo of undos) undo();
      throw error;
    });
    rememberDatabase(home, postgres);
    return { file, database: databaseOf(place), schema: header.schema, createdAt: header.createdAt, ...outcome };
  } finally {
    held.release();
  }
}

/** Another key that is there is set aside: it may be the only one that opens some other database. */
function putFile(path: string, bytes: Buffer, undos: (() => void)[]): void {
  if (!existsSync(path)) undos.push(() => rmSync(path, { force: true }));
  else if (readFileSync(path).equals(bytes)) return;
  else {
    const aside = `${path}.before-${Date.now()}`;
    renameSync(path, aside);
    undos.push(() => renameSync(aside, path));
  }
  makePrivateFolder(dirname(path));
  writeFileAtomic.sync(path, bytes, { mode: 0o600 });
}
