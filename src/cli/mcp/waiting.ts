import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../protocol/failure.ts';

/** Under the 60 s after which Codex, and a client with the protocol's defaults, gives a call up. */
const SHORT_MS = 50_000;
const MARGIN = 0.85;

/** Claude Code and OpenCode wait on while they hear of progress. Gemini CLI gives up after ten minutes. */
const PATIENCE_MS: Record<string, number> = { 'claude-code': 1_800_000, opencode: 1_800_000, gemini: 540_000 };

/** For how long a tool may keep this harness waiting. */
export function patienceOf(harness: string, env: NodeJS.ProcessEnv): number {
  const chosen = harness === 'claude-code' ? Number(env.MCP_TOOL_TIMEOUT) : 0;
  return Math.min(PATIENCE_MS[harness] ?? SHORT_MS, chosen > 0 ? Math.ceil(chosen * MARGIN) : Infinity);
}

/** Repeats a call while the hub is away, and rejects with that cause once `signal` aborts. It must be safe to repeat. */
export async function persist<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (codeOf(error) !== 'unreachable') throw error;
      await delay(Math.min(50 * 2 ** failures, 1_000));
      if (signal.aborted) throw error;
    }
  }
}

/** Repeats a held call, across restarts of the hub, until `isOver` or `signal` aborts. Gives the latest state. */
export async function holdUntil<T>(
  first: T,
  isOver: (state: T) => boolean,
  hold: () => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  const aborted = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  let state = first;
  while (!isOver(state) && !signal.aborted) state = (await Promise.race([aborted, persist(hold, signal)])) ?? state;
  return state;
}
