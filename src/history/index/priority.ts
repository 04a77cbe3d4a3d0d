import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';

const LOWEST = constants.priority.PRIORITY_LOW;

/** Leaves the processor to whatever else wants it, as far as the system allows. */
export function giveWay(): void {
  attempt(() => setPriority(LOWEST));
  if (process.platform !== 'linux') return;
  // There a priority is one thread's, and V8 has started its collectors and compilers already.
  attempt(() => {
    for (const thread of readdirSync('/proc/self/task')) setPriority(Number(thread), LOWEST);
  });
  // And it counts only within a session, which has a priority of its own.
  attempt(() => {
    const session = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)?.split(' ')[3];
    if (Number(session) === process.pid) writeFileSync('/proc/self/autogroup', String(LOWEST));
  });
}

function attempt(change: () => void): void {
  try {
    change();
  } catch {
    // Indexing works at any priority.
  }
}
