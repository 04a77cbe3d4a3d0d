import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { dayText } from '../../protocol/days.ts';
import { MAX_KEY_CHARS } from '../../protocol/fuel.ts';
import { FUEL_NOTICE, PROVIDERS } from '../../protocol/gateway.ts';
import { Provider } from '../../protocol/lanes.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { printNote, report, table } from '../output.ts';
import { readHidden, readPiped } from '../secret-input.ts';

const SET_EXAMPLES = [
  'gangway fuel set anthropic',
  'gangway fuel set openai --url https://llm.example.com/v1 < key.txt',
];
const NAMES = Provider.options.join(' or ');

export function define(command: Command): void {
  command
    .description('keep provider keys on the hub, for lanes on hub fuel')
    .addHelpText('after', examples(...SET_EXAMPLES, 'gangway lanes fuel hub'));
  command
    .command('set')
    .description('store a key, from a hidden prompt or standard input')
    .argument('<PROVIDER>', `the API that it is for: ${NAMES}`)
    .option('--url <URL>', "the base URL (default: the stored one, or the provider's own)")
    // Commander would repeat the extra word, which is likely to be the key.
    .allowExcessArguments()
    .addOption(jsonOption('print {provider, url, hint, problem, createdAt}'))
    .addHelpText('after', examples(...SET_EXAMPLES))
    .action(set);
  command
    .command('list')
    .description('list the providers, never the keys')
    .addOption(jsonOption('print {keys}'))
    .addHelpText('after', examples('gangway fuel list'))
    .action(list);
  command
    .command('remove')
    .description('forget a key')
    .argument('<PROVIDER>', NAMES)
    .addOption(jsonOption('print {removed}'))
    .addHelpText('after', examples('gangway fuel remove openai'))
    .action(remove);
}

async function set(name: string, options: JsonFlag & { url?: string }, command: Command): Promise<void> {
  if (command.args.length > 1)
    command.error(
      'give only PROVIDER, since other programs can read a command line; type the key when asked, or pipe it',
    );
  const id = providerCalled(name, command);
  const { call } = await connectHub(findHome(process.env));
  const { label } = PROVIDERS[id];
  const key = process.stdin.isTTY ? (await readHidden(`${label} key`)).join('\n') : await readPiped(2 * MAX_KEY_CHARS);
  if (!key) command.error('no key was given; type it when asked, or pipe it');
  const stored = await call('PUT /fuel/:id', { id, body: { key, url: options.url } });
  report(options, stored, `Stored the ${label} key for ${stored.url}. To use it, on a device: gangway lanes fuel hub`);
  if (!options.json) printNote(FUEL_NOTICE);
}

async function list(options: JsonFlag): Promise<void> {
  const { keys } = await (await connectHub(findHome(process.env))).call('GET /fuel', {});
  const rows = keys.map(({ provider, url, hint, createdAt }) => [provider, url, `…${hint}`, dayText(createdAt)]);
  const none = `The hub has no provider keys. Add one: \`gangway fuel set ${Provider.options.join('|')}\`.`;
  report(options, { keys }, rows.length > 0 ? table([['PROVIDER', 'URL', 'KEY', 'STORED'], ...rows]) : none);
  for (const { provider, problem } of keys) if (problem && !options.json) printNote(`${provider}: ${problem}`);
}

async function remove(name: string, options: JsonFlag, command: Command): Promise<void> {
  const id = providerCalled(name, command);
  await (await connectHub(findHome(process.env))).call('DELETE /fuel/:id', { id });
  report(options, { removed: id }, `Removed the ${PROVIDERS[id].label} key.`);
}

/** The error does not repeat the word, which may be a key. */
function providerCalled(name: string, command: Command): Provider {
  return Provider.safeParse(name.toLowerCase()).data ?? command.error(`PROVIDER is ${NAMES}`);
}
