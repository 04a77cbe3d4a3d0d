import type { Command } from 'commander';
import { code, GENERATED, prose, table } from './reference-markdown.ts';

const INTRO = `Every command takes \`--help\`, which also gives examples. An error is one line on standard error. The exit code is 0 for
success, 1 for failure and 2 for wrong usage. \`gangway --version\` prints the version.`;

export function cliReference(program: Command): string {
  const commands = childrenOf(program);
  const index = commands.map((command) => `[${command.name()}](#gangway-${command.name()})`).join(' · ');
  const entries = commands.flatMap((command) => entry(command, 'gangway', '##'));
  return `${['# Commands', GENERATED, INTRO, index, ...entries].join('\n\n')}\n`;
}

/** Without `help`, which Commander adds. */
function childrenOf(command: Command): Command[] {
  return command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => command.commands.includes(child));
}

function entry(command: Command, parent: string, level: string): string[] {
  const help = command.createHelp();
  const path = `${parent} ${command.name()}`;
  const words = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? '...' : '');
    return argument.required ? name : `[${name}]`;
  });
  const rows = [
    ...help.visibleArguments(command).map((argument) => [code(argument.name()), help.argumentDescription(argument)]),
    ...command.options
      .filter((option) => !option.hidden)
      .map((option) => [code(option.flags), (option.mandatory ? 'required: ' : '') + help.optionDescription(option)]),
  ].filter(([term, meaning]) => meaning || term?.startsWith('`-'));
  return [
    `${level} ${path}`,
    `${code([path, ...words].join(' '))}: ${prose(command.description())}`,
    ...(rows.length > 0 ? [table(['Takes', 'Meaning'], rows)] : []),
    ...childrenOf(command).flatMap((child) => entry(child, path, '###')),
  ];
}
