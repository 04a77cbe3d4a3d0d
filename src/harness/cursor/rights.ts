import { HARNESSES } from '../../protocol/harnesses.ts';
import type { Rights } from '../driver.ts';
import { lists, needsSandbox, READERS, WRITERS, whySplit } from '../unasked/rights.ts';

export const LABEL = HARNESSES.cursor.label;

/** Commands, web tools and MCP calls ask. Searches and sub-agents neither ask nor obey a deny rule. */
export function refuses(rights: Rights): string | undefined {
  const cause = `${LABEL}'s file search and sub-agents cannot be switched off`;
  const missing = [...READERS, 'Agent' as const].filter((tool) => !lists(rights, tool));
  if (rights.localTools === 'none') return `${cause}. Put the agent in coding mode, or choose another harness.`;
  if (missing.length > 0) return `${cause}. Add ${missing.join(', ')} to the agent's tools, or choose another harness.`;
  if (!rights.grants.includes('read')) return `${cause}. Grant \`read\`, or choose another harness.`;
  return rights.sandboxed ? whySplit(LABEL, rights, WRITERS) : needsSandbox(LABEL);
}
