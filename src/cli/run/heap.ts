import { setFlagsFromString } from 'node:v8';
import type { Role } from '../../home/run-file.ts';

/** V8 lets the young generation grow to 32 MB under any steady work, and keeps it. */
const SMALL_NURSERY = ['--semi-space-growth-factor=1'];

/** A device mostly passes text along, and its compilers would hold more memory than they save time. */
const NO_COMPILERS = ['--optimize-for-size', '--no-opt', '--no-sparkplug'];

/** With memory to spare, V8 lets the heap grow to four times what is in use before it collects. */
const STEADY_HEAP = ['--heap-growing-percent=30'];

/** Call it before the roles' code is loaded. */
export function tuneHeap(roles: readonly Role[]): void {
  const flags = [
    ...(roles.includes('device') ? SMALL_NURSERY : []),
    ...(roles.includes('hub') ? STEADY_HEAP : NO_COMPILERS),
  ];
  for (const flag of flags) setFlagsFromString(flag);
}
