import { factsOf, isKnown } from '../protocol/harnesses.ts';
import type { HarnessId, Mend } from '../protocol/lanes.ts';
import type { Driver, Setup } from './driver.ts';
import { locate, notFound } from './locate.ts';

/** Set when there is nothing for a driver to drive, so that its code need not be loaded. */
export function whyAbsent(id: HarnessId, setup: Setup): Mend | undefined {
  if (!isKnown(id) || id === 'claude-code' || (id === 'opencode' && setup.opencode.serverUrl)) return undefined;
  return locate(id, setup).length > 0 ? undefined : notFound(id, factsOf(id).label);
}

/** A driver's code is loaded when it is first needed. */
export async function loadDriver(id: HarnessId, setup: Setup): Promise<Driver> {
  switch (id) {
    case 'claude-code':
      return (await import('./claude-code/driver.ts')).createClaudeCode(setup);
    case 'codex':
      return (await import('./codex/driver.ts')).createCodex(setup);
    case 'opencode':
      return (await import('./opencode/driver.ts')).createOpenCode(setup);
    case 'gemini':
      return (await import('./gemini/driver.ts')).createGemini(setup);
    case 'cursor':
      return (await import('./cursor/driver.ts')).createCursor(setup);
    case 'kiro':
      return (await import('./kiro/driver.ts')).createKiro(setup);
    case 'antigravity':
      return (await import('./antigravity/driver.ts')).createAntigravity(setup);
    default:
      return (await import('./acp/configured.ts')).createConfigured(id, setup);
  }
}
