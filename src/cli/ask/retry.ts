import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../protocol/failure.ts';

const PATIENCE_MS = 60_000;
/** The hub is away, or its database is. */
const PASSING = new Set(['unreachable', 'unavailable']);

/** Repeats a call while the hub is away, long enough for it to restart. The call must be safe to repeat. */
export async function untilReached<T>(attempt: () => Promise<T>, note: (text: string) => void): Promise<T> {
  let deadline: number | undefined;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      // From the first failure, since a call to a frozen replica takes a minute to fail.
      deadline ??= Date.now() + PATIENCE_MS;
      if (!PASSING.has(codeOf(error) ?? '') || Date.now() > deadline) throw error;
      if (failures === 0) note(`Lost the hub. Trying again for ${PATIENCE_MS / 1000} s; see \`gangway status\`.`);
      await delay(Math.min(50 * 2 ** failures, 1_000));
    }
  }
}
