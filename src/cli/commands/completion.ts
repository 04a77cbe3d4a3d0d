import { Argument, type Command } from 'commander';
import { offersFor } from '../completion-offers.ts';
import { COMPLETION_SCRIPTS } from '../completion-scripts.ts';
import { examples } from '../help.ts';

export function define(command: Command, programFor: (called: string) => Promise<Command>): void {
  command
    .description('print the script that makes Tab complete commands, flags and choices')
    .addArgument(new Argument('<SHELL>', 'your shell').choices(Object.keys(COMPLETION_SCRIPTS)))
    .addHelpText(
      'after',
      examples(
        'source <(gangway completion bash)   # in ~/.bashrc',
        'source <(gangway completion zsh)    # in ~/.zshrc',
        'gangway completion fish > ~/.config/fish/completions/gangway.fish',
      ),
    )
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => void process.stdout.write(COMPLETION_SCRIPTS[shell]));
  command
    .command('offer', { hidden: true })
    .argument('<WORDS...>')
    .action(async (words: string[]) => {
      const [called = ''] = words.slice(0, -1);
      const offers = offersFor(await programFor(called), words);
      const lines = 'paths' in offers ? [offers.paths] : ['words', ...offers.words.map((pair) => pair.join('\t'))];
      process.stdout.write(`${lines.join('\n')}\n`);
    });
  command.usage('[options] <SHELL>');
}
