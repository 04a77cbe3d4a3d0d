import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { examples, jsonOption, parsePort } from '../help.ts';
import { report } from '../output.ts';
import { howItEnds, launch, type RunFlags, withRunFlags } from '../run/command.ts';
import { showInBrowser } from '../show-in-browser.ts';

export function define(command: Command): void {
  withRunFlags(command, ['device'])
    .description('run this computer as a device of the hub that it is paired with')
    .option('--port <N>', "the dashboard's port (default: 7474); 0 takes a free one", parsePort)
    .option('--open', 'open the dashboard in a browser; on a terminal that is the default')
    .option('--no-open', 'do not')
    .addOption(jsonOption('print {url, pid} when ready'))
    .addHelpText(
      'after',
      examples('gangway start', 'gangway start --daemon --no-open', 'gangway start --harness codex'),
    )
    .action(start);
}

async function start(flags: RunFlags & { open?: boolean }): Promise<void> {
  const ready = await launch(flags, { roles: ['device'], args: ['start', '--no-open'] });
  if (!ready) return;
  const dashboard = ready.url ? ` \`gangway ui\` opens its dashboard, at ${ready.url}.` : '';
  report(flags, ready, `The device is running (${howItEnds(flags, ready)}).${dashboard}`);
  if (!ready.url || !(flags.open ?? (process.stdout.isTTY && !flags.json))) return;
  const home = findHome(process.env);
  const [{ readConfig }, { dashboardLink }] = await Promise.all([
    import('../../device/config/config-file.ts'),
    import('../../device/dashboard/key.ts'),
  ]);
  if (flags.open ?? readConfig(home).autoOpen) showInBrowser(home, dashboardLink(home, ready.url), process.env);
}
