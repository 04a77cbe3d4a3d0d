import { existsSync, statSync } from 'node:fs';
import type { Home } from '../../home/paths.ts';
import type { Check } from '../../protocol/checks.ts';
import { shellWord } from '../../protocol/quote.ts';
import { hubChecks } from './hub-checks.ts';
import { linkChecks } from './link-checks.ts';

/** Covers whatever is set up in a home. One with nothing in it yet is taken for a device's. */
export async function homeChecks(home: Home, env: NodeJS.ProcessEnv): Promise<Check[]> {
  const hasHub = existsSync(home.ownerToken);
  const hubOnly = hasHub && !existsSync(home.pairing) && !existsSync(home.journals);
  // First and alone: telling a buffered stream from a prompt one needs an event loop with nothing else to do.
  const hub = hasHub ? await hubChecks(home, hubOnly) : [];
  if (hubOnly) return [privacy(home), ...hub];
  const { deviceChecks } = await import('./device-checks.ts');
  const [link, device] = await Promise.all([linkChecks(home), deviceChecks(home, env)]);
  return [privacy(home), ...hub, ...link, ...device];
}

function privacy({ root }: Home): Check {
  const open = process.platform !== 'win32' && (statSync(root, { throwIfNoEntry: false })?.mode ?? 0) & 0o077;
  if (open)
    return { name: 'Home', ok: false, detail: `Others can read ${root}.`, command: `chmod 700 ${shellWord(root)}` };
  return { name: 'Home', ok: true, detail: root, command: null };
}
