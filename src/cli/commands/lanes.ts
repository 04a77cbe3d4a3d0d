import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { isPresent, isSwitchedOff } from '../../protocol/lane-words.ts';
import { Fuel, type Lane, type LaneChange } from '../../protocol/lanes.ts';
import { type JsonFlag, jsonOption, shareExamples } from '../help.ts';
import { changeLocalLanes, type LocalLanes, localLanes } from '../lanes/local.ts';
import { harnessesIn } from '../lanes/names.ts';
import { lanesTable } from '../lanes/text.ts';
import { printNote, report } from '../output.ts';

interface Options extends JsonFlag {
  device?: string;
  refresh?: true;
}

export function define(command: Command): void {
  const withFlags = (one: Command): Command =>
    one
      .option('--device <LABEL>', "another of the hub's devices, in place of this computer")
      .addOption(jsonOption('print {running, lanes}'));
  withFlags(command)
    .description("list this computer's harnesses, bring them online or offline, and set their fuel")
    .option('--refresh', 'have a running device look again, as after a login')
    .action(list);
  for (const online of [true, false]) {
    withFlags(command.command(online ? 'online' : 'offline'))
      .description(
        online ? 'let lanes take turns; this also ends a cooldown' : 'let lanes finish what runs, and take no more',
      )
      .argument('<NAME...>')
      .action((names: string[], _, self: Command) =>
        change({ harnesses: harnessesIn(names), online }, self.optsWithGlobals()),
      );
  }
  withFlags(command.command('fuel'))
    .description("set whose account pays, for one lane or all: local is the harness's own login, hub is the hub's key")
    .usage('[options] [NAME] local|hub')
    .argument('<WORDS...>')
    .action((words: string[], _, self: Command) => {
      const { data: fuel } = Fuel.safeParse(words.at(-1));
      if (!fuel) return self.error('end with the fuel: local or hub');
      const harnesses = words.length > 1 ? harnessesIn(words.slice(0, -1)) : undefined;
      return change({ harnesses, fuel }, self.optsWithGlobals());
    });
  shareExamples(
    command,
    'gangway lanes',
    'gangway lanes online codex gemini',
    'gangway lanes offline codex',
    'gangway lanes fuel codex hub --device laptop',
  );
}

async function list(options: Options): Promise<void> {
  const { device, refresh: again } = options;
  const found =
    device === undefined ? await localLanes(findHome(process.env), { again }) : await remoteLanes(device, options);
  show(options, found, found.lanes);
  const stuck = (lane: Lane) => isPresent(lane) && lane.state === 'offline' && !isSwitchedOff(lane);
  if (found.running && !again && !options.json && found.lanes.some(stuck)) {
    printNote('Once you have mended a lane, run this again with --refresh.');
  }
}

async function change(body: LaneChange, options: Options): Promise<void> {
  const home = findHome(process.env);
  if (options.device === undefined) await changeLocalLanes(home, body);
  const found =
    options.device === undefined ? await localLanes(home) : await remoteLanes(options.device, options, body);
  const changed = found.lanes.filter((lane) => body.harnesses?.includes(lane.harness) ?? isPresent(lane));
  show(options, found, changed);
}

function show(options: Options, found: LocalLanes, shown: Lane[]): void {
  report(options, found, found.lanes.length > 0 ? lanesTable(shown) : 'It is still looking for harnesses.');
  if (!found.running && !options.json)
    printNote('No device is running here. This is how its lanes will be when one starts.');
}

async function remoteLanes(ref: string, { refresh }: Options, body?: LaneChange): Promise<LocalLanes> {
  const { call } = await (await import('../hub-client.ts')).connectHub(findHome(process.env));
  if (body) return { running: true, lanes: (await call('PATCH /devices/:id/lanes', { id: ref, body })).lanes };
  if (refresh) return { running: true, lanes: (await call('POST /devices/:id/probe', { id: ref })).lanes };
  const { devices } = await call('GET /devices', {});
  const device = devices.find(({ id, label }) => id === ref || label.toLowerCase() === ref.toLowerCase());
  if (!device) throw new Failure('not_found', `There is no device "${ref}". See \`gangway device list\`.`);
  if (!device.online) throw new Failure('device_offline', `${device.label} is offline. Start Gangway there.`);
  return { running: true, lanes: device.lanes };
}
