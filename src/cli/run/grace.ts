import type { Grace } from '../../hub/operations/drain.ts';
import { Failure } from '../../protocol/failure.ts';

const MAX_SECONDS = 3_600;

/** How a hub drains on SIGTERM. */
export function graceOf(env: NodeJS.ProcessEnv): Grace {
  function msIn(name: string, fallback: number): number {
    const seconds = Number(env[name]?.trim() || fallback);
    if (seconds >= 0 && seconds <= MAX_SECONDS) return seconds * 1000;
    throw new Failure('usage', `${name} must be a number of seconds, from 0 to ${MAX_SECONDS}.`);
  }
  return { delayMs: msIn('GANGWAY_DRAIN_DELAY', 0), graceMs: msIn('GANGWAY_DRAIN_GRACE', 45) };
}
