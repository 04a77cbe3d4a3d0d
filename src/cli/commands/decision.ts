import { type Command, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { allPages } from '../../protocol/all-pages.ts';
import { authorText } from '../../protocol/authors.ts';
import { scopeText } from '../../protocol/decision-words.ts';
import { parseVersion } from '../files/versions.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { localMinute } from '../local-time.ts';
import { report, table } from '../output.ts';

interface Options extends JsonFlag {
  room?: string;
  agent?: string;
  retired?: true;
  title?: string;
  text?: string;
  base?: number;
  at?: number;
}

const BASE = ['--base <REVISION>', 'refuse unless this is still the newest revision', parseVersion] as const;

export function define(command: Command): void {
  command
    .description('pin choices that agents must keep to')
    .addHelpText('after', examples('gangway decision add "Use pnpm, not npm"', 'gangway decision list'));
  const add = (usage: string, description: string, json: string, example: string) =>
    command
      .command(usage)
      .description(description)
      .addOption(jsonOption(`print ${json}`))
      .addHelpText('after', examples(`gangway decision ${example}`));

  scoped(add('list', 'list the decisions', '{decisions}', 'list --room general'))
    .option('--retired', 'list the retired ones')
    .action(list);
  scoped(
    add(
      'add <TITLE> [TEXT]',
      'record one, by default for the workspace',
      'the decision',
      'add "Ship on Fridays" --room general',
    ),
  ).action(record);
  add('edit <ID>', 'revise a decision', 'the decision', 'edit ID --base 1 --title "Ship on Tuesdays"')
    .requiredOption('--base <REVISION>', 'the revision that this replaces, as `list` shows it', parseVersion)
    .option('--title <TITLE>', 'the new title')
    .option('--text <TEXT>', 'the new text')
    .action(edit);
  add('history <ID>', "show a decision's revisions", '{revisions}', 'history ID').action(history);
  add('retire <ID>', 'stop giving a decision to agents', 'the decision', 'retire ID')
    .option(...BASE)
    .action(retire);
  add('restore <ID>', 'bring back a retired decision or an earlier revision', 'the decision', 'restore ID')
    .option('--at <REVISION>', 'the revision to bring back', parseVersion)
    .option(...BASE)
    .action(restore);
}

function scoped(command: Command): Command {
  return command
    .option('--room <NAME>', 'for this room')
    .addOption(new Option('--agent <NAME>', 'for this agent').conflicts('room'));
}

const connect = () => connectHub(findHome(process.env));

async function list({ json, room, agent, retired }: Options): Promise<void> {
  const { call } = await connect();
  const decisions = await allPages(async (before?: string) => {
    const page = await call('GET /decisions', { query: { room, agent, state: retired && 'retired', before } });
    return [page.decisions, page.next];
  });
  const rows = decisions.map((one) => [one.id, `${one.revision}`, scopeText(one), authorText(one), one.title]);
  const none = retired ? 'No decision is retired.' : 'There are no decisions. Record one with `gangway decision add`.';
  report({ json }, { decisions }, rows.length > 0 ? table([['ID', 'REVISION', 'FOR', 'BY', 'TITLE'], ...rows]) : none);
}

async function record(title: string, text: string | undefined, { json, room, agent }: Options): Promise<void> {
  const decision = await (await connect()).call('POST /decisions', { body: { title, text, room, agent } });
  report({ json }, decision, `Recorded ${decision.id} (${scopeText(decision)}).`);
}

async function edit(
  id: string,
  { json, title, text, base }: Options & { base: number },
  command: Command,
): Promise<void> {
  if (title === undefined && text === undefined) command.error('give --title, --text or both');
  const decision = await (await connect()).call('PATCH /decisions/:id', { id, body: { title, text, base } });
  report({ json }, decision, `"${decision.title}" is at revision ${decision.revision}.`);
}

async function history(id: string, options: Options): Promise<void> {
  const { call } = await connect();
  const revisions = await allPages(async (before?: number) => {
    const page = await call('GET /decisions/:id/revisions', { id, query: { before } });
    return [page.revisions, page.next];
  });
  const entries = revisions.map((one) => {
    const words = `${one.title}\n${one.text}`.trimEnd().replace(/^/gm, '  ');
    return `Revision ${one.revision}, ${one.change} by ${authorText(one)}, ${localMinute(one.createdAt)}\n${words}`;
  });
  report(options, { revisions }, entries.join('\n\n'));
}

async function retire(id: string, options: Options): Promise<void> {
  const { call } = await connect();
  const base = options.base ?? (await call('GET /decisions/:id', { id })).revision;
  const decision = await call('POST /decisions/:id/retire', { id, body: { base } });
  report(options, decision, `Retired "${decision.title}". Bring it back with \`gangway decision restore\`.`);
}

async function restore(id: string, options: Options): Promise<void> {
  const { call } = await connect();
  const base = options.base ?? (await call('GET /decisions/:id', { id })).revision;
  const decision = await call('POST /decisions/:id/restore', { id, body: { base, revision: options.at } });
  report(options, decision, `Restored "${decision.title}" as revision ${decision.revision}.`);
}
