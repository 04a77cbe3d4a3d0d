import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { isKnown, KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import { describeHarnesses } from '../../protocol/lane-words.ts';
import type { Choice } from '../../protocol/lanes.ts';
import type { Agent } from '../../protocol/views.ts';
import { type AgentFlags, settingsOf, withAgentFlags } from '../agent-flags.ts';
import { saveWithFolder } from '../agent-folder.ts';
import { send } from '../control/send.ts';
import { type JsonFlag, jsonOption, shareExamples } from '../help.ts';
import { connectHub, type HubClient } from '../hub-client.ts';
import { printNote, report, table } from '../output.ts';

export function define(command: Command): void {
  const adding = [
    'gangway agent add guide',
    'gangway agent add dev --mode coding --cwd ~/code/shop',
    'gangway agent add steady --harness claude-code:opus,codex --pool server',
  ];
  const editing = ['gangway agent edit dev --model opus --effort high', 'gangway agent edit dev --no-model'];
  command.description('add, list, edit and remove agents');
  withAgentFlags(command.command('add'))
    .description('add an agent; it is an assistant on this device unless you say otherwise')
    .argument('<NAME>', 'what people mention it by')
    .action(add);
  command.command('list').description('list the agents').addOption(jsonOption('print {agents}')).action(list);
  withAgentFlags(command.command('edit'))
    .description('change an agent, from its next turn on')
    .argument('<NAME>')
    .option('--name <NEW>', 'rename it')
    .option('--no-model', "go back to the harness's default model")
    .option('--no-effort', "go back to the harness's default effort")
    .option('--no-grant', 'give it all that its mode allows')
    .option('--no-verify', 'take its verify commands away')
    .option('--no-mcp', 'take its MCP servers away')
    .option('--no-pool', 'run it on its own device only')
    .option('--no-owner-only', 'let the workspace ask it')
    .option('--no-cwd', 'take its folder away')
    .action(edit);
  command
    .command('remove')
    .description('remove an agent and stop its turns; its replies stay')
    .argument('<NAME>')
    .addOption(jsonOption('print {removed}'))
    .action(remove);
  shareExamples(command, ...adding, 'gangway agent list', ...editing, 'gangway agent remove guide');
}

async function add(name: string, flags: AgentFlags): Promise<void> {
  const settings = settingsOf({ ...flags, name });
  const home = findHome(process.env);
  const hub = await connectHub(home);
  await refuseUnheardOf(hub, settings.harnesses);
  const placement = { device: flags.device, cwd: settings.cwd, broad: !!flags.allowBroadRoot };
  const agent = await saveWithFolder(home, hub, placement, (where) =>
    hub.call('POST /agents', { body: { ...settings, ...where, name } }),
  );
  report(flags, agent, `Added ${summary(agent)}. Try: gangway ask ${agent.name} "Hello"`);
  warn(agent, flags);
}

async function edit(name: string, flags: AgentFlags, command: Command): Promise<void> {
  const settings = settingsOf(flags);
  if ([flags.device, ...Object.values(settings)].every((value) => value === undefined)) {
    command.error('name something to change, such as --model');
  }
  const home = findHome(process.env);
  const hub = await connectHub(home);
  await refuseUnheardOf(hub, settings.harnesses);
  const { id, device } = await findAgent(hub, name);
  const placement = { device: flags.device ?? device.id, cwd: settings.cwd, broad: !!flags.allowBroadRoot };
  const agent = await saveWithFolder(home, hub, placement, (where) =>
    hub.call('PATCH /agents/:id', { id, body: { ...settings, ...where } }),
  );
  report(flags, agent, `Changed ${summary(agent)}.`);
  warn(agent, flags);
}

async function list(options: JsonFlag): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const { agents } = await call('GET /agents', {});
  if (agents.length === 0) return report(options, { agents }, 'No agents yet. Add one with `gangway agent add NAME`.');
  const rows = agents.map(({ name, mode, harnesses, device, pool, cwd }) => [
    name,
    mode,
    harnesses.map(({ harness, model }) => (model ? `${harness}:${model}` : harness)).join(','),
    [device, ...pool].map(({ label, online }) => (online ? label : `${label} (offline)`)).join(', '),
    cwd ?? '',
  ]);
  report(options, { agents }, table([['NAME', 'MODE', 'HARNESS:MODEL', 'DEVICE', 'FOLDER'], ...rows]));
  if (!options.json) for (const agent of agents) warn(agent, {});
}

async function remove(name: string, options: JsonFlag): Promise<void> {
  const hub = await connectHub(findHome(process.env));
  const agent = await findAgent(hub, name);
  await hub.call('DELETE /agents/:id', { id: agent.id });
  report(options, { removed: agent.id }, `Removed @${agent.name}.`);
}

async function findAgent(hub: HubClient, ref: string): Promise<Agent> {
  const { agents } = await hub.call('GET /agents', {});
  const handle = ref.replace(/^@/, '').toLowerCase();
  const agent = agents.find(({ id, name }) => id === ref || name === handle);
  if (!agent) throw new Failure('not_found', `There is no agent "${ref}". See \`gangway agent list\`.`);
  return agent;
}

/** A mistyped fallback would otherwise show only on the day that it is needed. */
async function refuseUnheardOf(hub: HubClient, choices: Choice[] = []): Promise<void> {
  const others = choices.map(({ harness }) => harness).filter((harness) => !isKnown(harness));
  if (others.length === 0) return;
  const { devices } = await hub.call('GET /devices', {});
  const local = await send(findHome(process.env), 'device', 'lanes');
  const lanes = [...devices.flatMap((device) => device.lanes), ...(local ?? [])];
  const names = new Set([...KNOWN_HARNESSES, ...lanes.map(({ harness }) => harness)]);
  const wrong = others.find((harness) => !names.has(harness));
  if (wrong)
    throw new Failure('usage', `No device has told of a harness "${wrong}". --harness takes ${[...names].join(', ')}.`);
}

function summary({ name, mode, harnesses, device, pool, cwd }: Agent): string {
  const places = [device, ...pool].map(({ label }) => label).join(' or ');
  return `@${name} (${mode}, on ${places}${cwd ? `, in ${cwd}` : ''}) with ${describeHarnesses(harnesses)}`;
}

function warn({ name, mode, problem, cautions }: Agent, flags: AgentFlags): void {
  if (problem) printNote(`@${name} cannot work yet: ${problem}`);
  for (const caution of cautions) printNote(`@${name}: ${caution}`);
  if (flags.cwd && mode === 'assistant') {
    printNote(`An assistant has no file tools. To let it work there: gangway agent edit ${name} --mode coding`);
  }
}
