import { type FSWatcher, watch } from 'node:fs';
import { basename, join } from 'node:path';
import { codeOf, messageOf } from '../protocol/failure.ts';
import type { Watched } from './stores/scan.ts';

/** Watches folders one by one: on Linux, Node's recursive watching takes a watch for every file. */
export function watchFolders(changed: (path: string | null) => void, warn: (problem: string) => void) {
  const watchers = new Map<string, FSWatcher>();
  let warned = false;

  function drop(key: string): void {
    watchers.get(key)?.close();
    watchers.delete(key);
  }

  function add(key: string, { folder, names }: Watched): boolean {
    const lost = () => {
      drop(key);
      changed(null);
    };
    try {
      const watcher = watch(folder, { persistent: false }, (event, name) => {
        // This is how the folder's own removal is told, after which its watch is dead.
        if (!name || (event === 'rename' && name === basename(folder))) lost();
        else if (!names || names.includes(name)) changed(join(folder, name));
      });
      watchers.set(key, watcher.on('error', lost));
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || warned) return false;
      warned = true;
      warn(`Cannot watch ${folder}, so its sessions may show late: ${messageOf(error)}`);
      return false;
    }
  }

  return {
    /** True if one is new, so that a change in it may have been missed. */
    set(watched: Watched[]): boolean {
      const wanted = new Map(watched.map((one) => [JSON.stringify(one), one]));
      for (const key of watchers.keys()) if (!wanted.has(key)) drop(key);
      return [...wanted].filter(([key, one]) => !watchers.has(key) && add(key, one)).length > 0;
    },
  };
}
