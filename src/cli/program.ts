import { Command, type CommanderError } from 'commander';
import { version } from '../../package.json';
import { Failure } from '../protocol/failure.ts';
import { examples } from './help.ts';

const COMMANDS: Record<string, () => Promise<{ define(command: Command): void }>> = {
  up: () => import('./commands/up.ts'),
  hub: () => import('./commands/hub.ts'),
  start: () => import('./commands/start.ts'),
  restart: () => import('./commands/restart.ts'),
  device: () => import('./commands/device.ts'),
  pair: () => import('./commands/pair.ts'),
  join: () => import('./commands/join.ts'),
  logout: () => import('./commands/logout.ts'),
  status: () => import('./commands/status.ts'),
  stop: () => import('./commands/stop.ts'),
  logs: () => import('./commands/logs.ts'),
  service: () => import('./commands/service.ts'),
  update: () => import('./commands/update.ts'),
  doctor: () => import('./commands/doctor.ts'),
  open: () => import('./commands/open.ts'),
  ui: () => import('./commands/ui.ts'),
  agent: () => import('./commands/agent.ts'),
  lanes: () => import('./commands/lanes.ts'),
  harness: () => import('./commands/harness.ts'),
  fuel: () => import('./commands/fuel.ts'),
  usage: () => import('./commands/usage.ts'),
  budget: () => import('./commands/budget.ts'),
  allow: () => import('./commands/allow.ts'),
  secret: () => import('./commands/secret.ts'),
  accept: () => import('./commands/accept.ts'),
  ask: () => import('./commands/ask.ts'),
  turn: () => import('./commands/turn.ts'),
  inbox: () => import('./commands/inbox.ts'),
  transcript: () => import('./commands/transcript.ts'),
  login: () => import('./commands/login.ts'),
  workspace: () => import('./commands/workspace.ts'),
  member: () => import('./commands/member.ts'),
  room: () => import('./commands/room.ts'),
  file: () => import('./commands/file.ts'),
  decision: () => import('./commands/decision.ts'),
  schedule: () => import('./commands/schedule.ts'),
  webhook: () => import('./commands/webhook.ts'),
  search: () => import('./commands/search.ts'),
  job: () => import('./commands/job.ts'),
  task: () => import('./commands/task.ts'),
  terminal: () => import('./commands/terminal.ts'),
  history: () => import('./commands/history.ts'),
  watch: () => import('./commands/watch.ts'),
  mcp: () => import('./commands/mcp.ts'),
  send: () => import('./commands/send.ts'),
  backup: () => import('./commands/backup.ts'),
  restore: () => import('./commands/restore.ts'),
  audit: () => import('./commands/audit.ts'),
  token: () => import('./commands/token.ts'),
};

/** Loads the one command that is called, or all of them for help and suggestions, and runs it. */
export async function runProgram(args: string[]): Promise<void> {
  const program = new Command('gangway')
    .description('Mention a coding agent from a browser, a phone or a script, and have it work on a computer you own.')
    .version(version, '-V, --version', 'print the version')
    .enablePositionalOptions()
    .configureOutput({ outputError() {} })
    .addHelpText(
      'after',
      `${examples('gangway up', 'gangway agent add guide', 'gangway ask guide "What is a monad?"')}

All state lives in GANGWAY_HOME (default ~/.gangway). GANGWAY_WORKSPACE names the workspace to work in.`,
    );
  const [called = ''] = args;
  for (const [name, load] of Object.entries(COMMANDS)) {
    if (name === called || !Object.hasOwn(COMMANDS, called)) (await load()).define(program.command(name));
  }
  reportUsageErrors(program, 'gangway');
  await program.parseAsync(args, { from: 'user' });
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
