import { createInterface } from 'node:readline';
import { type Command, Option } from 'commander';
import { readConfig } from '../../device/config/config-file.ts';
import { readSecrets } from '../../device/config/secrets.ts';
import { describeServer } from '../../device/mcp/describe.ts';
import { acceptServers, misplacedSecret, missingSecrets, removePins, unaccepted } from '../../device/mcp/pins.ts';
import { findHome, type Home } from '../../home/paths.ts';
import type { Placement } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import type { McpServer } from '../../protocol/mcp.ts';
import { send } from '../control/send.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { printNote, report } from '../output.ts';

interface Options extends JsonFlag {
  yes?: true;
  list?: true;
  remove?: string;
}

export function define(command: Command): void {
  command
    .description('review the MCP servers that agents want on this device, and let them run')
    .argument('[AGENT]', 'only the servers of this agent')
    .option('--yes', 'accept without asking')
    .addOption(new Option('--list', 'list the accepted servers').conflicts(['yes', 'remove']))
    .option('--remove <NAME>', 'take back the accepted servers of this name')
    .addOption(jsonOption('print {accepted, waiting}; {servers} for --list, {removed} for --remove'))
    .addHelpText('after', examples('gangway accept', 'gangway accept triage --yes', 'gangway accept --remove tracker'))
    .action(run);
}

async function run(agent: string | undefined, options: Options, command: Command): Promise<void> {
  const home = findHome(process.env);
  if (agent !== undefined && (options.list || options.remove !== undefined))
    command.error('--list and --remove take no AGENT');
  if (options.list) {
    const servers = readConfig(home).ceiling.mcp;
    const text = servers.map((server) => block(server.name, server)).join('\n\n');
    return report(options, { servers }, text || 'This device has accepted no MCP server.');
  }
  if (options.remove === undefined) return accept(home, await agentsOf(home, agent), options);
  const removed = removePins(home, options.remove);
  await send(home, 'device', 'reload');
  report(options, { removed }, `${removed[0]?.name} is no longer accepted.`);
}

async function accept(home: Home, agents: Placement[], options: Options): Promise<void> {
  const secrets = readSecrets(home);
  const accepted: { agent: string; server: McpServer }[] = [];
  const waiting: typeof accepted = [];
  for (const { name: agent, workspace, mcpServers } of agents) {
    for (const server of mcpServers) {
      if (unaccepted(readConfig(home), [server]).length === 0) continue;
      const problem = misplacedSecret(server);
      const missing = missingSecrets([server], secrets).map((name) => `Still needed: \`gangway secret set ${name}\``);
      printNote(`${block(`${server.name}, for @${agent} in ${workspace}`, server, problem ? [problem] : missing)}\n`);
      const agreed = !problem && (options.yes || (process.stdin.isTTY && (await confirm(`Accept ${server.name}?`))));
      (agreed ? accepted : waiting).push({ agent, server });
      if (!agreed) continue;
      acceptServers(home, [server]);
      await send(home, 'device', 'reload');
    }
  }
  const names = (entries: typeof accepted) => [...new Set(entries.map(({ server }) => server.name))].join(', ');
  const mend = options.yes || process.stdin.isTTY ? '' : ' Run this on a terminal, or with --yes.';
  const lines = [
    ...(accepted.length > 0 ? [`Accepted: ${names(accepted)}.`] : []),
    ...(waiting.length > 0 ? [`Not accepted: ${names(waiting)}.${mend}`] : []),
  ];
  report(options, { accepted, waiting }, lines.join('\n') || 'No MCP server waits to be accepted.');
  if (waiting.length > 0) process.exitCode = 1;
}

async function agentsOf(home: Home, ref: string | undefined): Promise<Placement[]> {
  const device = (await send(home, 'device', 'status'))?.device;
  if (!device) throw new Failure('not_running', `No device runs from ${home.root}. Start it, then run this again.`);
  if (ref === undefined) return device.agents;
  const wanted = ref
    .trim()
    .toLowerCase()
    .replace(/(^|\/)@/, '$1');
  const agents = device.agents.filter(({ id, name, workspace }) =>
    [id, name, `${workspace.toLowerCase()}/${name}`].includes(wanted),
  );
  if (agents.length === 0)
    throw new Failure('not_found', `No agent "${ref}" is placed on this device. See \`gangway agent list\`.`);
  return agents;
}

function block(heading: string, server: McpServer, notes: string[] = []): string {
  return [heading.replace(/\s+/g, ' '), ...describeServer(server), ...notes].join('\n  ');
}

async function confirm(question: string): Promise<boolean> {
  if (process.stdin.readableEnded) return false;
  const reader = createInterface({ input: process.stdin, terminal: false });
  const closed = new Promise<string>((resolve) => reader.once('close', () => resolve('')));
  // What was typed before the server showed is read now and dropped: it must not accept it.
  await new Promise((resolve) => setTimeout(resolve, 50));
  process.stderr.write(`${question} [y/N] `);
  const typed = await Promise.race([closed, new Promise<string>((resolve) => reader.once('line', resolve))]);
  reader.close();
  return /^y(es)?$/i.test(typed.trim());
}
