import { lstatSync } from 'node:fs';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { type Attached, attach } from '../attach.ts';
import { notPlain, withFile } from './files.ts';
import { isLogSpent } from './write-ahead-log.ts';

const BUSY_MS = 50;
const TRIES = 3;
/** The byte of SQLite's header that is 2 in a database with a write-ahead log. */
const FORMAT_BYTE = 18;

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw notPlain(path);
  return stats?.size ?? 0;
}

/**
 * Reads another program's database and leaves its folder as it is, which `mode=ro` alone does not: that makes the
 * `-wal` and `-shm` files, and writes to the second. `use` may be called again if the database changed under it.
 */
export function withForeignDatabase<T>(path: string, use: (database: DatabaseSyncInstance) => T): T {
  let cause = 'it keeps changing';
  for (let tries = 0; tries < TRIES; tries++) {
    const { stats, logged } = withFile(path, ({ stats, read }) => ({ stats, logged: read(FORMAT_BYTE, 1)[0] === 2 }));
    const [log, index] = ['-wal', '-shm', '-journal'].map((suffix) => sizeOf(path + suffix));
    // With nothing new in the log, the file is all there is. It is read with no locks, and checked afterwards.
    let atRest = logged && log === 0;
    const unchanged = () => !atRest || lstatSync(path).mtimeMs === stats.mtimeMs;
    let store: Attached | undefined;
    try {
      atRest ||= logged && Boolean(index) && isLogSpent(path);
      store = attach(path, `mode=ro&${atRest ? 'immutable' : 'readonly_shm'}=1`, BUSY_MS);
      store.database.exec('begin');
      const result = use(store.database);
      if (unchanged()) return result;
    } catch (error) {
      if (error instanceof Failure) throw error;
      cause = messageOf(error);
    } finally {
      store?.close();
    }
  }
  throw new Failure('unavailable', `Cannot read ${path}: ${cause}. Try again once its harness has let go of it.`);
}
