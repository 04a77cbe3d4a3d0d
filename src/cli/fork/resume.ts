import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import { sessionsOf } from '../../device/warm/session-store.ts';
import { RESUME, resumeCommand } from '../../history/resume.ts';
import { findHome, type Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { printNote, report, table } from '../output.ts';

interface Options extends JsonFlag {
  agent?: string;
  print?: true;
}

export function defineResume(parent: Command): void {
  parent
    .command('resume')
    .description("go on with a copy of a conversation's session in this terminal, with your own login and settings")
    .argument('<CONVERSATION>', "a conversation's id")
    .argument('[ARGS...]', 'after --, more arguments for the harness')
    .option('--agent <NAME>', 'whose session, where several agents have one')
    .option('--print', "make the copy, and print the harness's own command in place of running it")
    .addOption(jsonOption('as --print: {session, folder, command}; away from the device, {commands}'))
    .addHelpText('after', examples('gangway history resume ID', 'gangway history resume ID --agent dev --print'))
    .action(resume);
}

async function resume(conversation: string, more: string[], options: Options): Promise<void> {
  const home = findHome(process.env);
  const seats = await sessionsOf(home, conversation);
  if (seats.size === 0) return showCommands(home, conversation, options);
  const agent = options.agent && (seats.has(options.agent) ? options.agent : await idOf(home, options.agent));
  if (!agent && seats.size > 1) {
    const agents = [...seats.keys()].join(', ');
    throw new Failure('usage', `Several agents have a session here. Add --agent with a name, or one of: ${agents}.`);
  }
  const saved = agent ? seats.get(agent) : [...seats.values()][0];
  if (!saved) throw new Failure('not_found', `${options.agent} has no session of this conversation on this device.`);

  const { takeOut } = await import('../../device/fork/take-out.ts');
  const { harness, id, folder, program } = await takeOut(home, process.env, saved);
  const command = resumeCommand(harness, id, folder);
  if (options.print || options.json) return report(options, { session: `${harness}:${id}`, folder, command }, command);
  printNote(`This is a copy, outside Gangway's sandbox. To come back to it: ${command}`);
  // The terminal sends Ctrl-C to the harness too, which decides what it means.
  process.on('SIGINT', () => {});
  const env = { ...process.env, PWD: folder };
  const child = spawn(program, [RESUME[harness][1], id, ...more], { cwd: folder, env, stdio: 'inherit' });
  process.on('SIGTERM', () => child.kill());
  process.exitCode = (await once(child, 'exit'))[0] ?? 1;
}

async function idOf(home: Home, ref: string): Promise<string> {
  const { agents } = await (await connectHub(home)).call('GET /agents', {});
  return agents.find(({ name }) => name === ref.replace(/^@/, '').toLowerCase())?.id ?? ref;
}

async function showCommands(home: Home, id: string, options: Options): Promise<void> {
  const hub = await connectHub(home);
  const [all, here] = await Promise.all([hub.call('GET /conversations/:id/resume', { id }), hub.localDevice()]);
  const commands = all.commands.filter(({ device }) => device.id !== here);
  if (commands.length === 0) {
    throw new Failure(
      'not_found',
      'No device of yours has a session of this conversation. One is kept for 30 days after its last turn.',
    );
  }
  const rows = commands.map(({ agent, device, command }) => [`@${agent.name}`, device.label, command]);
  report(options, { commands }, table([['AGENT', 'ON', 'RUN'], ...rows]));
}
