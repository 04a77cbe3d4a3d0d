import type { Argument, Command, Option } from 'commander';

/** Words with what each does, or paths, which a shell completes better by itself. */
export type Offers = { words: [word: string, about: string][] } | { paths: 'files' | 'folders' };

/** What may stand in place of the last of `words`, which are all that follows `gangway` up to the cursor. */
export function offersFor(program: Command, words: string[]): Offers {
  const typed = words.at(-1) ?? '';
  let command = program;
  let position = 0;
  let open: Option | undefined;
  let literal = false;
  const optionNamed = (flag: string) => command.options.find(({ long, short }) => flag === long || flag === short);

  for (const word of words.slice(0, -1)) {
    const child = position === 0 && command.commands.find((each) => each.name() === word);
    if (open && (open.required || !word.startsWith('-'))) open = undefined;
    else if (literal) position += 1;
    else if (word === '--') literal = true;
    else if (word.startsWith('-')) open = [optionNamed(word)].find((option) => option?.required || option?.optional);
    else if (child) command = child;
    else if (word !== 'help' || command.commands.length === 0) position += 1;
  }

  const help = command.createHelp();
  const offer = (): Offers => {
    if (open?.required) return valuesOf(open, open.flags);
    if (typed.startsWith('-') && !literal) {
      const [flag = '', value] = typed.split('=');
      const option = optionNamed(flag);
      if (option && value !== undefined) return { words: (option.argChoices ?? []).map((v) => [`${flag}=${v}`, '']) };
      return { words: help.visibleOptions(command).map(({ long = '', description }) => [long, description]) };
    }
    const children = position === 0 ? help.visibleCommands(command) : [];
    if (children.length > 0) return { words: children.map((each) => [each.name(), each.description()]) };
    const argument = command.registeredArguments.find(({ variadic }, index) => index === position || variadic);
    return argument ? valuesOf(argument, argument.name()) : { words: [] };
  };
  const offers = offer();
  return 'words' in offers ? { words: offers.words.filter(([word]) => word.startsWith(typed)) } : offers;
}

function valuesOf({ argChoices = [] }: Argument | Option, placeholder: string): Offers {
  if (/\bDIR\b|<dir>/.test(placeholder)) return { paths: 'folders' };
  if (/\bFILE\b|<(F|PATH|SOURCE)>/.test(placeholder)) return { paths: 'files' };
  return { words: argChoices.map((choice) => [choice, '']) };
}
