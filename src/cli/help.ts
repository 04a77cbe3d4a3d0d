import { type Command, InvalidArgumentError, Option } from 'commander';

export interface JsonFlag {
  json?: true;
}

export function jsonOption(description = 'print JSON'): Option {
  return new Option('--json', description);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
}

/** Shows all the lines in the help of `parent`, and each in that of the subcommand that it calls. Call it last. */
export function shareExamples(parent: Command, ...lines: string[]): void {
  parent.addHelpText('after', examples(...lines));
  for (const child of parent.commands) {
    const own = lines.filter((line) => `${line} `.includes(`gangway ${parent.name()} ${child.name()} `));
    if (own.length > 0) child.addHelpText('after', examples(...own));
  }
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

/** For a flag that takes a list with commas. */
export function parseList(text: string): string[] {
  return text.split(',').flatMap((word) => word.trim() || []);
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] | false = []): string[] {
  return [...(earlier || []), value];
}
