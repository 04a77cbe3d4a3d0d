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

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? 'up' : `to ${max}`;
    throw new InvalidArgumentError(`Give a whole number from ${min} ${range}.`);
  };
}

export const parsePort = wholeNumber(0, 65_535);

/** For a flag that takes a list with commas. */
export function parseList(text: string): string[] {
  return text.split(',').flatMap((word) => word.trim() || []);
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] | false = []): string[] {
  return [...(earlier || []), value];
}
