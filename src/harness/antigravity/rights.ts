import { Grant } from '../../protocol/agent.ts';
import { HARNESSES } from '../../protocol/harnesses.ts';
import type { Rights } from '../driver.ts';
import { mayUse, needsSandbox, READERS, WRITERS, whySplit } from '../unasked/rights.ts';

export const LABEL = HARNESSES.antigravity.label;

export const NO_COMMANDS = `${LABEL} cannot ask before a command, so nothing would hold it to the forbidden list, and it runs none`;

export function refuses(rights: Rights): string | undefined {
  const reads = READERS.some((tool) => mayUse(rights, tool));
  const writes = WRITERS.some((tool) => mayUse(rights, tool));
  if (countsOnCommands(rights)) {
    return `${NO_COMMANDS}. Drop \`shell\`, \`verify\` and \`commit\` from the grants, or choose another harness.`;
  }
  if ((reads || writes || mayUse(rights, 'WebFetch')) && !rights.sandboxed) return needsSandbox(LABEL);
  if (writes && !reads) {
    return `${LABEL} cannot change a file that it may not read. Give the agent Read and the \`read\` grant, or choose another harness.`;
  }
  return whySplit(LABEL, rights, READERS) ?? whySplit(LABEL, rights, WRITERS);
}

/** Someone has named commands. An agent that was only never narrowed can do without. */
function countsOnCommands(rights: Rights): boolean {
  const narrowed = Grant.options.some((grant) => grant !== 'verify' && !rights.grants.includes(grant));
  return mayUse(rights, 'Bash') && (narrowed || rights.localTools !== 'all' || rights.grants.includes('verify'));
}
