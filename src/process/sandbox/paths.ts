import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';

/** Undefined for what does not exist. */
export function realOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export function homeIn(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}
