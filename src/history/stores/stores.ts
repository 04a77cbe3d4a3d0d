import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { HistoryHarness } from '../../protocol/history.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { withForeignDatabase } from './foreign-database.ts';
import { withJsonl } from './jsonl.ts';
import type { Log, Place } from './log.ts';
import { opencodeLog } from './opencode.ts';

/** The folder in which each harness keeps its sessions. It need not exist, and may be a link. */
export type Stores = Record<HistoryHarness, string>;

export const FORMATS = { 'claude-code': claudeCode, codex };

export function storesOf(env: NodeJS.ProcessEnv): Stores {
  const home = env.HOME || env.USERPROFILE || homedir();
  return {
    'claude-code': resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects'),
    codex: resolve(env.CODEX_HOME || join(home, '.codex'), 'sessions'),
    opencode: resolve(env.XDG_DATA_HOME || join(home, '.local/share'), 'opencode'),
  };
}

/** `use` may be called more than once, so it should only read. */
export function withLog<T>(place: Place, use: (log: Log) => T): T {
  const { harness, id, path } = place;
  if (harness !== 'opencode') return withJsonl(FORMATS[harness], place, use);
  return withForeignDatabase(path, (database) => use(opencodeLog(database, id)));
}

/** For sessions that lie in the same file, which is opened once. `use` may be called more than once for each. */
export function withEachLog(places: Place[], use: (log: Log, place: Place) => void): void {
  const [first] = places;
  if (first?.harness === 'opencode') {
    withForeignDatabase(first.path, (database) => {
      for (const place of places) use(opencodeLog(database, place.id), place);
    });
  } else for (const place of places) withLog(place, (log) => use(log, place));
}
