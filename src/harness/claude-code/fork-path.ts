import { join } from 'node:path';

/** Where a copied session lies. It is resumed by this path, so it stays out of the person's store, sandbox or not. */
export function forkPath(state: string, id: string): string {
  return join(state, 'projects', 'fork', `${id}.jsonl`);
}
