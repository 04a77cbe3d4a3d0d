import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { attach } from '../attach.ts';
import type { Stores } from '../stores/stores.ts';

export type Index = DatabaseSyncInstance;

/** Raise it when the tables change, or what a store's records are read as. */
const VERSION = 1;
const BUSY_MS = 2_000;
const [SQLITE_BUSY, SQLITE_CORRUPT, SQLITE_NOTADB] = [5, 11, 26];

/** An entry's key is its time, times this, plus what tells it from others of that time. So keys sort by time. */
export const KEYS_PER_MS = 1_024;

// `listed` and `indexed` are the stamps at which a session was last described, and read to its end.
// `updatedAt` is null while it has nothing to show. The texts themselves stay in the stores.
const SCHEMA = `
  create table file.sessions (
    number integer primary key, key text not null unique, harness text not null, id text not null, path text not null,
    name text, summary text, opening text, folder text, parent text, startedAt integer, updatedAt integer,
    listed text, indexed text, position integer not null default 0, seal text, clock integer not null default 0);
  create index file.sessions_updated on sessions (updatedAt, key);
  create index file.sessions_parent on sessions (parent);
  create index file.sessions_path on sessions (path);
  create table file.entries (key integer primary key, session integer not null, position integer not null, item text not null);
  create index file.entries_session on entries (session, position);
  create virtual table file.words using fts5(terms, content = '', contentless_delete = 1, tokenize = 'ascii', prefix = '2 3');
  create virtual table file.terms using fts5vocab(words, instance);
  insert into words (words, rank) values ('hashsize', 33554432), ('automerge', 8);
  pragma file.user_version = ${VERSION}`;

/** Named for the stores, so that a command which is given other ones does not undo a daemon's work. */
export function indexFile(cache: string, stores: Stores): string {
  return join(cache, `index-${createHash('sha256').update(JSON.stringify(stores)).digest('hex').slice(0, 12)}.db`);
}

const errcodeOf = (error: unknown) => (error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : 0);
const isCurrent = (index: Index) => index.prepare('pragma file.user_version').get().user_version === VERSION;

export function isDamage(error: unknown): boolean {
  const sqlite = errcodeOf(error);
  return (
    sqlite === SQLITE_CORRUPT ||
    sqlite === SQLITE_NOTADB ||
    /malformed|corrupt|not a database|no such table|vtable constructor/.test(String(error))
  );
}

/** Gives undefined while there is no index of this version. It is opened each time, so that it holds no memory. */
export async function readIndex<T>(file: string, use: (index: Index) => T | Promise<T>): Promise<T | undefined> {
  if (!existsSync(file)) return undefined;
  const { database: index, close } = attach(file, 'mode=ro', BUSY_MS);
  try {
    index.exec('begin');
    return isCurrent(index) ? await use(index) : undefined;
  } finally {
    close();
  }
}

/** Gives undefined if it is to be tried again, as when another process is writing. An index that is damaged or of another version is made anew. */
export function writeIndex<T>(file: string, anew: boolean, use: (index: Index) => T): T | undefined {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(`${file}.lock`, { timeout: BUSY_MS });
  try {
    try {
      lock.exec('pragma journal_mode = memory; begin exclusive');
    } catch (error) {
      if (isDamage(error)) rmSync(`${file}.lock`);
      else if (errcodeOf(error) !== SQLITE_BUSY) throw error;
      return undefined;
    }
    try {
      return write(file, anew, use);
    } catch (error) {
      if (anew || !isDamage(error)) throw error;
      return write(file, true, use);
    }
  } finally {
    lock.close();
  }
}

function write<T>(file: string, anew: boolean, use: (index: Index) => T): T {
  const fresh = anew || !existsSync(file);
  if (fresh) {
    for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
    closeSync(openSync(file, 'a', 0o600));
  }
  const { database: index, close } = attach(file, 'mode=rw', BUSY_MS);
  try {
    index.exec('pragma file.journal_mode = wal; pragma file.synchronous = normal; pragma file.cache_size = -32000');
    if (fresh) index.exec(`begin; ${SCHEMA}; commit`);
    if (isCurrent(index)) {
      const result = use(index);
      // Closing would do this too, but while it keeps readers out.
      index.exec('pragma file.wal_checkpoint(passive)');
      return result;
    }
  } finally {
    close();
  }
  return write(file, true, use);
}
