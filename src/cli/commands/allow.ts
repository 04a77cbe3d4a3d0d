import { type Command, Option } from 'commander';
import type { Config } from '../../device/config/config.ts';
import { editConfig, readConfig } from '../../device/config/config-file.ts';
import { allow, allowRepository, disallow, disallowRepository, type List } from '../../device/rights/allow.ts';
import { findHome } from '../../home/paths.ts';
import { Mode } from '../../protocol/agent.ts';
import { send } from '../control/send.ts';
import { examples, type JsonFlag, jsonOption, parsePort } from '../help.ts';
import { printNote, report, table } from '../output.ts';

interface Options extends JsonFlag {
  repo?: string;
  remote?: string;
  read?: string;
  write?: string;
  socket?: string;
  host?: string;
  port?: number;
  requester?: string;
  requesters?: 'anyone' | 'owner';
  mode?: Mode;
  terminals?: true;
  history?: true;
  remove?: true;
  allowBroadRoot?: true;
}

const VERBS: Record<List, string> = {
  folders: 'work in',
  read: 'read',
  write: 'change',
  sockets: 'reach',
  hosts: 'reach, unasked,',
  ports: 'reach local port',
  requesters: 'be asked by',
  remotes: 'have a task clone',
};

export function define(command: Command): void {
  command
    .description("change this device's ceiling; with no argument, show it")
    .argument('[DIR]', 'a folder that agents may work in, with everything under it')
    .option('--repo <DIR>', "a repository for the tasks of anyone who may ask this device's agents")
    .option('--remote <URL>', 'a remote that a task may have cloned; * matches any characters')
    .option('--read <DIR>', 'a folder that the sandbox may also read')
    .option('--write <DIR>', 'a folder that the sandbox may also change')
    .option('--host <HOST>', 'a host that it may reach unasked: example.com, *.example.com or example.com:8443')
    .option('--port <N>', 'a port of this computer that it may reach', parsePort)
    .option('--socket <PATH>', 'a Unix socket that it may reach')
    .addOption(new Option('--mode <M>', 'the highest mode').choices(Mode.options))
    .addOption(new Option('--requesters <WHO>', 'who may ask its agents').choices(['anyone', 'owner']))
    .option('--requester <ID>', 'only you and the people added so may ask')
    .option('--terminals', 'you may open a shell here from the app, outside any sandbox')
    .option('--history', 'you may read and search, through the hub, the sessions that you ran here by hand')
    .option('--remove', 'take it back')
    .option('--allow-broad-root', 'accept /, your home folder or one of its parents')
    .addOption(jsonOption('print {ceiling, repositories}, and {folder, allowed} for DIR'))
    .addHelpText(
      'after',
      examples(
        'gangway allow ~/code/shop',
        "gangway allow --remote 'https://github.com/acme/*'",
        'gangway allow --port 5432',
        'gangway allow --host npm.example.com --remove',
      ),
    )
    .action(change);
}

async function change(dir: string | undefined, options: Options, command: Command): Promise<void> {
  const { repo, remote, read, write, socket, host, port, requester, mode, requesters } = options;
  const given = {
    folders: dir,
    read,
    write,
    sockets: socket,
    hosts: host,
    ports: port,
    requesters: requester,
    remotes: remote,
  };
  if ([repo, ...Object.values(given)].includes('')) command.error('a value is empty; name what to allow');
  const home = findHome(process.env);
  const allowed = !options.remove;
  const lines: string[] = [];
  let folder: string | number | undefined;
  try {
    for (const [list, value] of Object.entries(given) as [List, string | number | undefined][]) {
      if (value === undefined) continue;
      const entry = allowed
        ? allow(home, list, value, { broad: !!options.allowBroadRoot })
        : disallow(home, list, value);
      if (list === 'folders') folder = entry;
      lines.push(`Agents may ${allowed ? 'now' : 'no longer'} ${VERBS[list]} ${entry}.`);
    }
    if (repo) {
      const top = allowed
        ? allowRepository(home, repo, { broad: !!options.allowBroadRoot })
        : disallowRepository(home, repo);
      lines.push(`${top} is ${allowed ? 'now' : 'no longer'} open to the tasks of all who may ask.`);
    }
    if (options.terminals) {
      editConfig(home, ['ceiling', 'terminals'], allowed);
      lines.push(allowed ? 'You can now open terminals on this device from the app.' : 'Terminals are off.');
    }
    if (options.history) {
      editConfig(home, ['ceiling', 'history'], allowed);
      lines.push(`Your sessions on this device can ${allowed ? 'now' : 'no longer'} be read, by you, through the hub.`);
    }
    for (const [key, value] of Object.entries({ mode, requesters })) {
      if (!value) continue;
      editConfig(home, ['ceiling', key], value);
      lines.push(
        key === 'mode'
          ? `The highest mode is now ${value}.`
          : `Agents may now be asked by ${value === 'owner' ? 'you alone' : value}.`,
      );
    }
  } finally {
    if (lines.length > 0) await send(home, 'device', 'reload');
  }
  const config = readConfig(home);
  const { ceiling } = config;
  const repositories = Object.keys(config.repositories);
  report(
    options,
    { ...(folder ? { folder, allowed } : {}), ceiling, repositories },
    lines.join('\n') || describe(ceiling, repositories),
  );
  if (folder && allowed && ceiling.mode !== 'coding') {
    printNote(`The highest mode is still ${ceiling.mode}. To raise it: gangway allow --mode coding`);
  }
}

function describe({ mcp, ...ceiling }: Config['ceiling'], repositories: string[]): string {
  const rows = Object.entries({ ...ceiling, mcp: mcp.map(({ name }) => name), repositories });
  return table(rows.map(([key, value]) => [key, [value].flat().join(', ') || 'none']));
}
