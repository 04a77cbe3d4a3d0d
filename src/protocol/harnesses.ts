// No schema lives here, so that a quick command such as `status` need not load Zod.
import type { HarnessId, Provider } from './lanes.ts';

export interface HarnessFacts {
  label: string;
  /** The APIs that it can be fuelled through by a hub. */
  providers: Provider[];
  /** Its driver's tests run the real program. */
  tested: boolean;
}

export const HARNESSES = {
  'claude-code': { label: 'Claude Code', providers: ['anthropic'], tested: true },
  codex: { label: 'Codex', providers: ['openai'], tested: true },
  opencode: { label: 'OpenCode', providers: ['anthropic', 'openai'], tested: true },
  gemini: { label: 'Gemini CLI', providers: [], tested: true },
  cursor: { label: 'Cursor Agent', providers: [], tested: false },
  kiro: { label: 'Kiro', providers: [], tested: false },
  antigravity: { label: 'Antigravity', providers: [], tested: false },
} satisfies Record<string, HarnessFacts>;
export type KnownHarness = keyof typeof HARNESSES;

export const KNOWN_HARNESSES = Object.keys(HARNESSES) as KnownHarness[];

export function isKnown(id: string): id is KnownHarness {
  return Object.hasOwn(HARNESSES, id);
}

export function factsOf(id: HarnessId): HarnessFacts {
  return isKnown(id) ? HARNESSES[id] : { label: id, providers: [], tested: false };
}
