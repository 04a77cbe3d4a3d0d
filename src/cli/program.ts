import { Command, type CommanderError, Help } from 'commander';
import { version } from '../../package.json';
import { Failure } from '../protocol/failure.ts';
import { examples } from './help.ts';

type Load = () => Promise<{ define(command: Command, build: typeof programFor): void }>;

const GROUPS: Record<string, Record<string, Load>> = {
  'Run Gangway:': {
    up: () => import('./commands/up.ts'),
    hub: () => import('./commands/hub.ts'),
    start: () => import('./commands/start.ts'),
    status: () => import('./commands/status.ts'),
    stop: () => import('./commands/stop.ts'),
    restart: () => import('./commands/restart.ts'),
    logs: () => import('./commands/logs.ts'),
    doctor: () => import('./commands/doctor.ts'),
    service: () => import('./commands/service.ts'),
    update: () => import('./commands/update.ts'),
    completion: () => import('./commands/completion.ts'),
  },
  'Ask agents:': {
    agent: () => import('./commands/agent.ts'),
    ask: () => import('./commands/ask.ts'),
    turn: () => import('./commands/turn.ts'),
    inbox: () => import('./commands/inbox.ts'),
    task: () => import('./commands/task.ts'),
    job: () => import('./commands/job.ts'),
    schedule: () => import('./commands/schedule.ts'),
    webhook: () => import('./commands/webhook.ts'),
  },
  'Read and find:': {
    open: () => import('./commands/open.ts'),
    room: () => import('./commands/room.ts'),
    search: () => import('./commands/search.ts'),
    file: () => import('./commands/file.ts'),
    decision: () => import('./commands/decision.ts'),
    transcript: () => import('./commands/transcript.ts'),
    history: () => import('./commands/history.ts'),
    watch: () => import('./commands/watch.ts'),
    ui: () => import('./commands/ui.ts'),
  },
  'Connect computers:': {
    device: () => import('./commands/device.ts'),
    pair: () => import('./commands/pair.ts'),
    join: () => import('./commands/join.ts'),
    login: () => import('./commands/login.ts'),
    logout: () => import('./commands/logout.ts'),
    terminal: () => import('./commands/terminal.ts'),
    send: () => import('./commands/send.ts'),
    mcp: () => import('./commands/mcp.ts'),
  },
  'Set up this device:': {
    allow: () => import('./commands/allow.ts'),
    harness: () => import('./commands/harness.ts'),
    lanes: () => import('./commands/lanes.ts'),
    secret: () => import('./commands/secret.ts'),
    accept: () => import('./commands/accept.ts'),
  },
  'Manage the hub:': {
    workspace: () => import('./commands/workspace.ts'),
    member: () => import('./commands/member.ts'),
    token: () => import('./commands/token.ts'),
    fuel: () => import('./commands/fuel.ts'),
    usage: () => import('./commands/usage.ts'),
    budget: () => import('./commands/budget.ts'),
    audit: () => import('./commands/audit.ts'),
    backup: () => import('./commands/backup.ts'),
    restore: () => import('./commands/restore.ts'),
  },
};

/** Every command, built but not run. */
export function wholeProgram(): Promise<Command> {
  return programFor('');
}

export async function runProgram(args: string[]): Promise<void> {
  const program = await programFor(args[0] ?? '');
  await program.parseAsync(args, { from: 'user' });
}

/** Loads the one command that is called or, when there is no such command, all of them for help and suggestions. */
export async function programFor(called: string): Promise<Command> {
  const program = new Command('gangway')
    .description('Mention a coding agent from a browser, a phone or a script, and have it work on a computer you own.')
    .version(version, '-V, --version', 'print the version')
    .configureHelp({ subcommandTerm: shortTerm })
    .commandsGroup('Run Gangway:')
    .helpCommand('help [COMMAND]', 'show the flags and examples of a command')
    .enablePositionalOptions()
    .configureOutput({ outputError() {} })
    .addHelpText(
      'after',
      `${examples('gangway up', 'gangway agent add guide', 'gangway ask guide "What is a monad?"')}

All state lives in GANGWAY_HOME (default ~/.gangway). GANGWAY_WORKSPACE names the workspace to work in.`,
    );
  const known = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, called));
  for (const [group, commands] of Object.entries(GROUPS)) {
    for (const [name, load] of Object.entries(commands)) {
      if (name === called || !known) (await load()).define(program.command(name).helpGroup(group), programFor);
    }
  }
  reportUsageErrors(program, 'gangway');
  return program;
}

/** In the list of all commands, a name leaves more of the line to what it does. */
function shortTerm(this: Help, command: Command): string {
  return command.parent?.parent ? Help.prototype.subcommandTerm.call(this, command) : command.name();
}

function reportUsageErrors(command: Command, path: string): void {
  command.exitOverride((error: CommanderError) => {
    if (error.exitCode === 0) return;
    if (error.code === 'commander.help') process.exit(2);
    const problem = error.message.replace(/^error: /, '').replace(/\.$/, '');
    throw new Failure('usage', `${problem}. See \`${path} --help\`.`);
  });
  for (const child of command.commands) reportUsageErrors(child, `${path} ${child.name()}`);
}
