import { execFileSync } from 'node:child_process';
import type { Command } from 'commander';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { version } from '../package.json';
import { offersFor } from '../src/cli/completion-offers.ts';
import { programFor, wholeProgram } from '../src/cli/program.ts';
import { ROLES } from '../src/protocol/roles.ts';
import { type Scratch, startScratch } from './kit/stack.ts';
import { gangwayCommand } from './kit/stack-process.ts';

let scratch: Scratch;
beforeAll(async () => {
  scratch = await startScratch();
});
afterAll(() => scratch.close());

test.for(['--version', '-V'])('%s prints the version', async (flag) => {
  expect(await scratch.cli([flag])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test('every command has examples that parse, takes --json if it reports, and is completed', async () => {
  const walk = (command: Command, path: string[]): [Command, string[]][] => [
    [command, path],
    ...command
      .createHelp()
      .visibleCommands(command)
      .filter((child) => child.name() !== 'help')
      .flatMap((child) => walk(child, [...path, child.name()])),
  ];
  const program = await wholeProgram();
  const lines = new Set<string>();
  for (const [command, path] of walk(program, []).slice(1)) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const shown = help.match(/(?<=^ {2}\$ ).*/gm) ?? [];
    expect.soft(shown.join('\n')).toContain(`gangway ${path.join(' ')}`);
    for (const line of shown) lines.add(line);
    if (command.commands.length === 0) expect.soft(help).toContain('--json');
    expect(offersFor(program, path)).toEqual({
      words: expect.arrayContaining([[command.name(), command.description()]]),
    });
  }

  for (const line of lines) {
    const call = line.match(/(?<=\bgangway )(?:"[^"]*"|'[^']*'|[^|<>)#&"'])*/)?.[0] ?? '';
    const args = (call.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
    const fresh = await programFor(args[0] ?? '');
    fresh.hook('preAction', () => Promise.reject(new Error('parsed')));
    await expect.soft(fresh.parseAsync(args, { from: 'user' }), line).rejects.toThrow(/^parsed$/);
  }
});

test('Tab in bash completes subcommands, flags and choices', () => {
  const tab = (words: string) =>
    `COMP_WORDS=(gangway ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _gangway; echo "\${COMPREPLY[*]}"`;
  const typed = ['task me', 'agent add dev --charter list --eff', 'agent add --mode = c', "member role ann ''"];
  const script = ['gangway() { "$NODE" "$CLI" "$@"; }', 'source <(gangway completion bash)', ...typed.map(tab)];
  const [NODE, CLI] = gangwayCommand();
  const env = { NODE, CLI };
  const printed = execFileSync('/bin/bash', ['--norc', '-c', script.join('\n')], { env, encoding: 'utf8' });
  expect(printed).toBe(`merge\n--effort\ncustom coding\n${ROLES.join(' ')}\n`);
});

test.for([
  [['stauts'], /Did you mean status/],
  [['constructor'], /unknown command/],
  [['status', '--jsno'], /gangway status --help/],
  [['up', '--port', '70000'], /0 to 65535/],
  [['ask'], /NAME/],
  [['ask', 'dev'], /TEXT/],
  [['ask', 'dev', 'two', 'words'], /too many arguments/],
  [['agent', 'add', 'no spaces'], /letters, digits/],
  [['agent', 'add', 'dev', '--mode', 'root'], /assistant, custom, coding/],
  [['agent', 'add', 'dev', '--harness', 'hal 9000'], /claude-code/],
  [['agent', 'edit', 'dev'], /something to change/],
  [['device', 'edit', 'laptop'], /something to change/],
  [['device', 'edit', 'laptop', '--slots', 'two'], /whole number from 1 up/],
  [['allow', ''], /name what to allow/],
] as const)('wrong usage %j gets one line and exit code 2', async ([args, mend]) => {
  const { code, stdout, stderr } = await scratch.cli([...args]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/^gangway: [^\n]+\n$/);
  expect(stderr).toMatch(mend);
});

test.for([['ask', 'dev', 'Hello'], ['agent', 'list'], ['inbox'], ['token', 'create'], ['open']])(
  '`gangway %s` says how to start a hub when none runs',
  async (args) => {
    const { code, stderr } = await scratch.cli(args);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^gangway: [^\n]+`gangway up`[^\n]+\n$/);
  },
);
