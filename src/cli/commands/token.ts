import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import type { Call } from '../../protocol/client.ts';
import { dayText } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { type JsonFlag, jsonOption, shareExamples } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { printNote, report, table } from '../output.ts';

const KINDS = { cli: 'command line', session: 'browser' };

export function define(command: Command): void {
  command.description('create, list and revoke personal API tokens');
  command
    .command('create')
    .description('make a token, which is shown once')
    .argument('[NAME]', 'what it is for')
    .addOption(jsonOption('print {token, id, name, createdAt}'))
    .action(create);
  command
    .command('list')
    .description('list your tokens, and where you are signed in')
    .addOption(jsonOption('print {tokens, sessions}'))
    .action(list);
  command
    .command('revoke')
    .description('end a token or a session')
    .argument('<ID>', 'its id, or its name if no other has it')
    .addOption(jsonOption('print {revoked}'))
    .action(revoke);
  shareExamples(command, 'TOKEN=$(gangway token create nightly)', 'gangway token list', 'gangway token revoke nightly');
}

async function create(name: string | undefined, options: JsonFlag): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const made = await call('POST /tokens', { body: { name } });
  report(options, made, made.token);
  if (!options.json) printNote(`Shown only this once. To end it: gangway token revoke ${made.id}`);
}

async function read(call: Call) {
  const [{ tokens }, { sessions }] = await Promise.all([call('GET /tokens', {}), call('GET /sessions', {})]);
  const all = [
    ...tokens.map((token) => ({ ...token, kind: 'API token' })),
    ...sessions.map((each) => ({ ...each, kind: each.current ? 'this command line' : KINDS[each.kind] })),
  ];
  return { tokens, sessions, all };
}

async function list(options: JsonFlag): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const { tokens, sessions, all } = await read(call);
  const rows = all.map(({ id, name, kind, createdAt }) => [id, name, kind, dayText(createdAt)]);
  const none = 'You have no API tokens. Make one with `gangway token create`.';
  report(options, { tokens, sessions }, rows.length > 0 ? table([['ID', 'NAME', 'KIND', 'CREATED'], ...rows]) : none);
}

async function revoke(ref: string, options: JsonFlag): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const { all } = await read(call);
  const [token, another] = all.filter(({ id, name }) => id === ref || name === ref);
  if (!token) throw new Failure('not_found', 'You have no token with that id or name. See `gangway token list`.');
  if (another)
    throw new Failure('ambiguous', `Several tokens are named "${ref}". Use an id from \`gangway token list\`.`);
  await call(token.kind === 'API token' ? 'DELETE /tokens/:id' : 'DELETE /sessions/:id', { id: token.id });
  report(options, { revoked: token.id }, `Revoked ${token.id} (${token.name}).`);
}
