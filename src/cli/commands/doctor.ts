import { type Command, Option } from 'commander';
import { findHome, type Home } from '../../home/paths.ts';
import type { Check } from '../../protocol/checks.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { report, table } from '../output.ts';

interface Options extends JsonFlag {
  url?: string;
  pin?: string;
  device?: string;
  devices?: true;
  firewall?: true;
}

const SUBJECTS = ['url', 'device', 'devices', 'firewall'];

export function define(command: Command): void {
  const only = (flags: string, description: string): Option => {
    const option = new Option(flags, description);
    return option.conflicts(SUBJECTS.filter((name) => name !== option.name()));
  };
  command
    .description('check the hub, the link, the harnesses and the sandbox; exits 1 if something needs mending')
    .addOption(only('--url <U>', 'only check the way to this hub, as before joining it'))
    .option('--pin <KEY>', 'with --url: the key that the hub must have')
    .addOption(only('--device <LABEL>', 'only have this device of yours check its way to the hub'))
    .addOption(only('--devices', "only list each device's link, round trip and version"))
    .addOption(only('--firewall', "only say what the hub's firewall must let in"))
    .addOption(jsonOption('print {ok, checks: [{name, ok, detail, command}]}, {devices} or {advice, rules}'))
    .addHelpText(
      'after',
      examples('gangway doctor', 'gangway doctor --url https://gangway.example.com', 'gangway doctor --devices'),
    )
    .action(doctor);
}

async function doctor(options: Options, command: Command): Promise<void> {
  if (options.pin !== undefined && options.url === undefined) command.error('--pin goes with --url');
  const home = findHome(process.env);
  if (options.devices) return (await import('../doctor/ask-hub.ts')).showRoundTrips(home, options);
  if (options.firewall) return (await import('../doctor/ask-hub.ts')).showFirewall(home, options);
  const checks = await checksFor(home, options);
  const ok = checks.every((check) => check.ok);
  const rows = checks.flatMap(({ name, ok, detail, command }) => [
    [ok ? 'ok' : 'FAIL', name, detail],
    ...(command ? [['', '', `Run: ${command}`]] : []),
  ]);
  report(options, { ok, checks }, table(rows));
  if (!ok) process.exitCode = 1;
}

async function checksFor(home: Home, { url, pin, device }: Options): Promise<Check[]> {
  if (url !== undefined) return (await import('../doctor/url-checks.ts')).urlChecks(url, pin);
  if (device !== undefined) return (await import('../doctor/ask-hub.ts')).remoteChecks(home, device);
  return (await import('../doctor/home-checks.ts')).homeChecks(home, process.env);
}
