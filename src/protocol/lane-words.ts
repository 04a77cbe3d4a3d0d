import { factsOf } from './harnesses.ts';
import type { Choice, Lane } from './lanes.ts';

export const HUB_FUEL_NOTE = 'On hub fuel, prompts and tool output pass through the hub.';
export const UNTESTED_NOTE = 'Its driver was not run against the real program.';

export function describeHarnesses(harnesses: Choice[]): string {
  return harnesses.map(({ harness, model }) => factsOf(harness).label + (model ? ` (${model})` : '')).join(', then ');
}

/** Its owner's switch is all that keeps it offline, so far as is told. */
export function isSwitchedOff({ enabled, harness, problem }: Lane): boolean {
  return !enabled && problem?.command === `gangway lanes online ${harness}`;
}

/** A harness that is absent is known at once, and the one that Gangway brings only when it has answered. */
export function isLooking(lanes: readonly Lane[]): boolean {
  return !lanes.some(({ harness }) => harness === 'claude-code');
}

/** There is something to show of it: a program, or a server of the person's own. */
export function isPresent({ found, loggedIn, state }: Lane): boolean {
  return found || loggedIn || state !== 'offline';
}
