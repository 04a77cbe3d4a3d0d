import type { Setup } from '../../harness/driver.ts';

/** A harness's session: its file or database, by a path with no link in it, and the folder that it works in. */
export interface Source {
  path: string;
  id: string;
  cwd: string;
}

/**
 * Copies one harness's sessions, and resolves with the copy's new id. A copy holds what was said and done, and none of
 * the settings that the session ran under: rights never travel, in either direction.
 */
export interface Carrier {
  /** From the person's store into a Gangway session's state folder. */
  bringIn(source: Source, state: string): Promise<string>;
  /** The file or database that holds a Gangway session. */
  find(id: string, state: string, env: NodeJS.ProcessEnv): Promise<string | undefined>;
  /** Into the person's store, where `program` finds it. */
  takeOut(source: Source, program: string, setup: Setup): Promise<string>;
  program(setup: Setup): Promise<string | undefined>;
}
