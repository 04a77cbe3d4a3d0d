import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import type { HistoryHarness } from '../../protocol/history.ts';
import { threadNames } from './codex.ts';
import { notPlain } from './files.ts';
import { withForeignDatabase } from './foreign-database.ts';
import { isSessionId, type Place } from './log.ts';
import { opencodeSessions } from './opencode.ts';
import { FORMATS, type Stores } from './stores.ts';

const DATABASE = 'opencode.db';
const NAMES = 'session_index.jsonl';
/** Stands for the size of a session in a database, where measuring would mean reading it. */
const NOMINAL_BYTES = 100_000;
const MAX_WATCHED = 2_000;

export interface Found extends Place {
  /** Differs whenever the session has changed. */
  stamp: string;
  changedAt: number;
  bytes: number;
  name?: string;
}

/** A folder in which a change matters: to any entry, or to one of `names`. */
export interface Watched {
  folder: string;
  names?: string[];
}

export interface Scan {
  found: Found[];
  /** The files that were looked at, or null for all. */
  paths: string[] | null;
  /** The files whose sessions are to stay listed, though they cannot be read just now. */
  kept: string[];
  /** By path. */
  problems: Record<string, string>;
  watched: Watched[];
}

export function problemAt(path: string, error: unknown): Record<string, string> {
  if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return {};
  return { [path]: error instanceof Failure ? error.message : `Cannot read ${path}: ${messageOf(error)}` };
}

/** Looks at the paths that have changed; at everything if there is no list, or if a folder is among them. */
export function scan(stores: Stores, changed: string[] | null): Scan {
  const result: Scan = { found: [], paths: changed && [], kept: [], problems: {}, watched: [] };
  const folders: { folder: string; rank: number }[] = [];
  const namesFile = join(realOf(dirname(stores.codex)), NAMES);
  const names = threadNames(namesFile);
  const database = join(realOf(stores.opencode), DATABASE);
  const roots = (['claude-code', 'codex'] as const).map((harness) => ({ harness, root: realOf(stores[harness]) }));
  type Root = (typeof roots)[number];
  const below = ({ root }: Root, path: string) => relative(root, path).replaceAll(sep, '/');

  function attempt(path: string, look: () => void): void {
    try {
      look();
    } catch (error) {
      Object.assign(result.problems, problemAt(path, error));
      if (codeOf(error) === 'unavailable') result.kept.push(path);
    }
  }

  function addFile(harness: HistoryHarness, id: string, path: string): void {
    const stats = lstatSync(path);
    if (!stats.isFile()) throw notPlain(path);
    const name = harness === 'codex' ? names.get(id) : undefined;
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${name ?? ''}`;
    result.found.push({ harness, id, path, stamp, changedAt: stats.mtimeMs, bytes: stats.size, name });
  }

  function addFolder(store: Root, folder: string, prefix: string): void {
    const format = FORMATS[store.harness];
    const entries = readdirSync(folder, { withFileTypes: true });
    // Folders that hold sessions come before those of old sub-agents, of which there can be very many.
    const minor = store.harness === 'claude-code' && prefix.split('/').length > 2;
    folders.push({ folder, rank: minor ? lstatSync(folder).mtimeMs : Number.MAX_SAFE_INTEGER });
    for (const entry of entries) {
      const [path, name] = [join(folder, entry.name), prefix + entry.name];
      const id = format.idAt(name);
      attempt(path, () => {
        if (id) addFile(store.harness, id, path);
        else if (entry.isDirectory() && format.folders.test(name)) addFolder(store, path, `${name}/`);
        else if (entry.isSymbolicLink() && format.folders.test(name)) throw notPlain(path);
      });
    }
  }

  if (!changed) for (const store of roots) attempt(store.root, () => addFolder(store, store.root, ''));
  for (const path of changed?.filter((one) => !one.startsWith(database)) ?? []) {
    const store = roots.find(({ root }) => path.startsWith(root + sep));
    const id = store && FORMATS[store.harness].idAt(below(store, path));
    if (!store || (!id && FORMATS[store.harness].folders.test(below(store, path)))) return scan(stores, null);
    if (!id) continue;
    result.paths?.push(path);
    attempt(path, () => addFile(store.harness, id, path));
  }
  if (changed?.some((path) => path.startsWith(database)) ?? true) {
    result.paths?.push(database);
    attempt(database, () => {
      for (const session of withForeignDatabase(database, opencodeSessions)) {
        result.found.push({ ...session, harness: 'opencode', path: database, bytes: NOMINAL_BYTES });
      }
    });
  }

  result.found = result.found.filter(({ id }) => isSessionId(id)).sort((a, b) => b.changedAt - a.changedAt);
  const newest = folders
    .reverse()
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MAX_WATCHED);
  const awaited = [stores['claude-code'], stores.codex, namesFile, database, `${database}-wal`];
  result.watched = [...awaited.map(wayTo), ...newest.map(({ folder }) => ({ folder }))];
  return result;
}

function realOf(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

/** The nearest folder that exists on the way to a path. */
function wayTo(path: string): Watched {
  const folder = dirname(path);
  return existsSync(folder) || folder === path ? { folder, names: [basename(path)] } : wayTo(folder);
}
