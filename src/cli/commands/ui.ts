import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { dashboardLink } from '../../device/dashboard/key.ts';
import { findHome, type Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { send } from '../control/send.ts';
import { startDaemon } from '../daemon.ts';
import { examples, type JsonFlag, jsonOption, parsePort } from '../help.ts';
import { printNote, report } from '../output.ts';
import { showInBrowser } from '../show-in-browser.ts';

interface Options extends JsonFlag {
  port?: number;
  open: boolean;
}

export function define(command: Command): void {
  command
    .description("open this device's dashboard, starting it if need be")
    .option('--port <N>', 'its port, if it has to be started; 0 takes a free one', parsePort)
    .option('--no-open', 'only print the link')
    .addOption(jsonOption('print {url, link}, and open nothing'))
    .addHelpText('after', examples('gangway ui', 'gangway ui --port 7500 --no-open'))
    .action(open);
}

async function open(options: Options): Promise<void> {
  const home = findHome(process.env);
  const url = (await send(home, 'device', 'dashboard', options.port)) ?? (await startDevice(home, options.port));
  if (options.port && options.port !== Number(new URL(url).port || 80))
    printNote(`The dashboard already runs at ${url}. To move it, run \`gangway stop\` first.`);
  const link = dashboardLink(home, url);
  report(options, { url, link }, link);
  if (options.open && !options.json) showInBrowser(home, link, process.env);
}

async function startDevice(home: Home, port: number | undefined): Promise<string> {
  if (!existsSync(home.pairing)) {
    const mend = 'Run `gangway up`, or pair this computer with a hub first: `gangway pair`.';
    throw new Failure('not_running', `No device runs from ${home.root}. ${mend}`);
  }
  // Beforehand, so that asking for a dashboard that is off leaves no device running.
  const [{ readConfig }, { requireDashboard }] = await Promise.all([
    import('../../device/config/config-file.ts'),
    import('../../device/dashboard/switch.ts'),
  ]);
  requireDashboard(home, readConfig(home), process.env);
  const args = ['start', '--no-open', ...(port === undefined ? [] : ['--port', String(port)])];
  const { url, pid } = await startDaemon<{ url: string; pid: number }>(home, args);
  printNote(`Started the device in the background (pid ${pid}). \`gangway stop\` ends it.`);
  return url;
}
