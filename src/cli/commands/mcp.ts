import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { examples, type JsonFlag, jsonOption, parsePort } from '../help.ts';
import { printNote, report, table } from '../output.ts';
import { definePeers } from '../peers/commands.ts';

export function define(command: Command): void {
  command
    .description("give a session that you run by hand Gangway's tools, as an MCP server on standard input and output")
    .option('--port <N>', 'the port for Gangway, if it has to be started; 0 takes a free one', parsePort)
    .addHelpText('after', examples('gangway mcp install', 'gangway mcp install codex', 'gangway mcp uninstall'))
    .action(serve);
  const actions = {
    install: 'register the server with your harnesses, for all your projects',
    uninstall: 'remove the server from your harnesses',
  };
  for (const action of ['install', 'uninstall'] as const) {
    command
      .command(action)
      .description(actions[action])
      .argument('[HARNESS...]', 'claude-code, codex, opencode or gemini (default: each that is installed)')
      .addOption(jsonOption('print {harnesses: [{harness, state, problem}]}'))
      .addHelpText('after', examples(`gangway mcp ${action}`, `gangway mcp ${action} claude-code codex`))
      .action((names: string[], options: JsonFlag) => change(action, names, options));
  }
  definePeers(command);
}

async function serve({ port }: { port?: number }): Promise<void> {
  if (process.env.GANGWAY_TURN || process.env.GANGWAY_SANDBOX) {
    throw new Failure(
      'not_allowed',
      "`gangway mcp` acts as this computer's owner, so it does not serve an agent's turn. Use the turn's own Gangway tools.",
    );
  }
  if (process.stdin.isTTY)
    printNote('This is a server for a harness to start: run `gangway mcp install`. Ctrl-C ends it.');
  await (await import('../mcp/serve.ts')).serve(findHome(process.env), port);
}

async function change(action: 'install' | 'uninstall', names: string[], options: JsonFlag): Promise<void> {
  const harnesses = await (await import('../mcp/install.ts')).register(findHome(process.env), names, action);
  report(options, { harnesses }, table(harnesses.map(({ harness, state }) => [harness, state])));
  const problems = harnesses.flatMap(({ harness, problem }) => (problem ? `${harness}: ${problem}` : []));
  if (problems.length > 0) throw new Failure('failed', problems.join(' '));
  if (harnesses.every(({ state }) => state === 'not installed')) {
    throw new Failure('not_found', 'No harness was found. Install one, or put it on PATH.');
  }
  if (!options.json && harnesses.some(({ state }) => state === 'added' || state === 'updated')) {
    printNote('Sessions that you start from now on have the tools.');
  }
}
