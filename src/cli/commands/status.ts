import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { readLogin } from '../../home/login.ts';
import { findHome, type Home } from '../../home/paths.ts';
import { isLooking, isPresent } from '../../protocol/lane-words.ts';
import type { Lane } from '../../protocol/lanes.ts';
import type { ProcessStatus } from '../control/messages.ts';
import { send } from '../control/send.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { describeMend, stateOf, versionOf } from '../lanes/text.ts';
import { report, table } from '../output.ts';

export function define(command: Command): void {
  command
    .description('show what runs from this home')
    .addOption(jsonOption('print {running, home, url, pid, hub, device, dashboard, processes, ...}'))
    .addHelpText('after', examples('gangway status', 'gangway status --json | jq -e .running'))
    .action(status);
}

async function status(options: JsonFlag): Promise<void> {
  const home = findHome(process.env);
  const ofDevice = await send(home, 'device', 'status');
  const ofHub = ofDevice?.hub ? undefined : await send(home, 'hub', 'status');
  const processes = [ofHub, ofDevice].flatMap((one) => one ?? []);
  const [first] = processes;
  if (!first) {
    const paired = existsSync(home.pairing);
    const login = paired ? undefined : readLogin(home);
    const next = login
      ? `Commands go to ${login.url}, where you are signed in.`
      : `Start it with \`gangway ${paired ? 'start' : 'up'}\`.`;
    const text = `Gangway is not running from ${home.root}. ${next}`;
    return report(options, { running: false, home: home.root, paired }, text);
  }
  const { device = null, dashboard = null } = ofDevice ?? {};
  const value = {
    running: true,
    home: home.root,
    url: first.hub?.url ?? dashboard,
    ...first,
    device,
    dashboard,
    processes: processes.map(({ pid, log }) => ({ pid, log })),
  };
  const rows = options.json ? [] : await Promise.all(processes.map((one) => describe(home, one)));
  report(options, value, table([...rows.flat(), ['Home', home.root]]));
}

async function describe(home: Home, status: ProcessStatus): Promise<string[][]> {
  const { version, pid, daemon, service, startedAt, hub, device, dashboard, log } = status;
  const place = service ? 'as a service' : `in the ${daemon ? 'background' : 'foreground'}`;
  const rows = [['Gangway', `${version}, running ${place} for ${span(Date.now() - startedAt)}, pid ${pid}`]];
  if (hub) rows.push(['Hub', hub.url]);
  if (hub?.database) rows.push(['Database', hub.database]);
  if (hub?.pin) rows.push(['Hub key', hub.pin]);
  if (device) rows.push(...describeDevice(device, !hub));
  if (dashboard) {
    // The link holds the launch key, which is for a person's eyes and not for a log.
    const link = process.stdout.isTTY && (await import('../../device/dashboard/key.ts')).dashboardLink(home, dashboard);
    rows.push(['Dashboard', link || `${dashboard} (\`gangway ui\` opens it)`]);
  }
  return [...rows, ['Log', log]];
}

function describeDevice(device: NonNullable<ProcessStatus['device']>, alone: boolean): string[][] {
  const { link, agents, secrets, sandboxProblem } = device;
  const lanes = device.lanes.filter(isPresent);
  const none = isLooking(device.lanes) ? 'still looking for harnesses' : 'no harness was found: see `gangway lanes`';
  const doing = `${device.running} running, ${device.warm} warm${device.draining ? ', draining' : ''}`;
  return [
    ...(alone ? [['Hub', device.hub]] : []),
    ...(link.cause ? [['Link', link.cause]] : []),
    ['Device', `${device.label ?? 'unnamed'}, ${link.state}, ${doing}`],
    ['Sandbox', sandboxProblem ? `off, so every change and command asks: ${describeMend(sandboxProblem)}` : 'on'],
    ...(lanes.length > 0 ? lanes.map((lane) => ['Lane', describeLane(lane)]) : [['Lane', none]]),
    ...agents.map(({ id, name, workspace, mode }) => [
      'Agent',
      `${JSON.stringify(`${workspace}/${name}`)} or "${id}" (${mode})`,
    ]),
    ['Secrets', secrets.join(', ') || 'none'],
  ];
}

function describeLane(lane: Lane): string {
  const { harness, fuel, problem } = lane;
  const facts = [
    `${harness} ${versionOf(lane)}`.trim(),
    stateOf(lane),
    ...(fuel === 'hub' ? ['on hub fuel'] : []),
  ].join(', ');
  return problem ? `${facts}: ${describeMend(problem)}` : facts;
}

function span(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}
