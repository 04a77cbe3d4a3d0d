import { type Command, InvalidArgumentError, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { ASSUMED_NOTE, limitText, resetText, spentText, subjectText } from '../../protocol/spending.ts';
import type { Budget } from '../../protocol/usage.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { printNote, report, table } from '../output.ts';

interface Options extends JsonFlag {
  agent?: string;
  person?: string;
  per?: Budget['period'];
  usd?: number;
  tokens?: number;
}

const SET_EXAMPLES = [
  'gangway budget set --agent dev --usd 50',
  'gangway budget set --person ann --tokens 2M --per day',
];
const SCALES: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 };

export function define(command: Command): void {
  command
    .description('limit what a requester or an agent may spend in a day or a month')
    .addHelpText('after', examples(...SET_EXAMPLES, 'gangway budget list'));
  whose(command.command('set'), 'the period, in UTC (default: month)')
    .description('set a budget, in place of any earlier one for that period')
    .option('--usd <N>', 'in dollars, as the harnesses report them', parseUsd)
    .option('--tokens <N>', 'in tokens, input and output together, such as 500k or 2M', parseTokens)
    .addOption(jsonOption('print the budget'))
    .addHelpText('after', examples(...SET_EXAMPLES))
    .action(set);
  command
    .command('list')
    .description('list the budgets, and what is spent of each')
    .addOption(jsonOption('print {budgets}'))
    .addHelpText('after', examples('gangway budget list'))
    .action(list);
  whose(command.command('remove'), 'only the one for this period')
    .description('remove the budgets of a requester or an agent')
    .addOption(jsonOption('print {removed}'))
    .addHelpText('after', examples('gangway budget remove --agent dev'))
    .action(remove);
}

function whose(command: Command, period: string): Command {
  return command
    .option('--agent <NAME>', 'of this agent, whoever asks it')
    .addOption(new Option('--person <NAME>', 'of this requester, whichever agent they ask').conflicts('agent'))
    .addOption(new Option('--per <PERIOD>', period).choices(['day', 'month']))
    .hook('preAction', () => {
      const { agent, person } = command.opts<Options>();
      if (!agent && !person) command.error('give --agent or --person');
    });
}

function parseUsd(text: string): number {
  if (/^\$?\d*\.?\d+$/.test(text)) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give an amount such as 20 or 0.50.');
}

function parseTokens(text: string): number {
  const [, amount, scale = ''] = /^(\d+|\d*\.\d+(?=[kmb]))([kmb]?)$/.exec(text.toLowerCase()) ?? [];
  if (amount) return Math.round(Number(amount) * (SCALES[scale] ?? 1));
  throw new InvalidArgumentError('Give a number such as 500000, 500k or 2M.');
}

async function set({ json, per, ...given }: Options, command: Command): Promise<void> {
  if (given.usd === undefined && given.tokens === undefined) command.error('give --usd, --tokens or both');
  const { call } = await connectHub(findHome(process.env));
  const budget = await call('PUT /budgets', { body: { ...given, period: per } });
  report(
    { json },
    budget,
    `${subjectText(budget.subject)} may spend ${limitText(budget)}. So far: ${stateText(budget)}.`,
  );
  if (!json && budget.tokens === null) printNote(ASSUMED_NOTE);
}

async function list(options: JsonFlag): Promise<void> {
  const { budgets } = await (await connectHub(findHome(process.env))).call('GET /budgets', {});
  const rows = budgets.map((one) => [
    subjectText(one.subject),
    limitText(one),
    stateText(one),
    resetText(one.resetsAt),
  ]);
  const none = 'There are no budgets. Set one with `gangway budget set`.';
  report(options, { budgets }, rows.length > 0 ? table([['FOR', 'LIMIT', 'SPENT', 'RESETS'], ...rows]) : none);
}

async function remove({ json, agent, person, per }: Options): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const ref = (agent?.replace(/^@/, '') ?? person)?.toLowerCase();
  const matches = (await call('GET /budgets', {})).budgets.filter(
    ({ subject: { kind, id, name }, period }) =>
      kind === (agent ? 'agent' : 'person') && (id === ref || name.toLowerCase() === ref) && period === (per ?? period),
  );
  if (matches.length === 0) throw new Failure('not_found', 'There is no such budget. See `gangway budget list`.');
  if (new Set(matches.map(({ subject }) => subject.id)).size > 1)
    throw new Failure(
      'ambiguous',
      `Several people are called ${person}. Use an id from \`gangway budget list --json\`.`,
    );
  for (const { id } of matches) await call('DELETE /budgets/:id', { id });
  const lines = matches.map((one) => `Removed the budget of ${subjectText(one.subject)}, ${limitText(one)}.`);
  report({ json }, { removed: matches.map(({ id }) => id) }, lines.join('\n'));
}

function stateText(budget: Budget): string {
  return spentText(budget) + (budget.usedUp ? ' (used up)' : '');
}
