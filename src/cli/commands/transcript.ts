import type { Command } from 'commander';
import { recentTurns } from '../../device/transcripts/recent.ts';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { clip } from '../../protocol/text.ts';
import { examples, type JsonFlag, jsonOption, wholeNumber } from '../help.ts';
import { localTime } from '../local-time.ts';
import { oneLine, printNote, report, table } from '../output.ts';
import { followTurns } from '../transcript/follow.ts';
import { Printer } from '../transcript/printer.ts';
import { duration } from '../transcript/render.ts';
import { selectTurn } from '../transcript/select.ts';

interface Options extends JsonFlag {
  last?: true;
  follow?: true;
  limit: number;
}

const NONE = 'No turn has run on this device yet.';

export function define(command: Command): void {
  command
    .description("list this device's recent turns, or show one step by step")
    .argument('[TURN]', "a turn's id, an agent's name, or a piece of an id or a prompt; the newest match is shown")
    .option('--last', 'show the newest turn')
    .option('-f, --follow', 'go on printing, and roll on to the next turn')
    .option('-n, --limit <N>', 'how many turns to list', wholeNumber(1, 999_999), 20)
    .addOption(jsonOption('print {turns}; for one turn, its items, one a line'))
    .addHelpText('after', examples('gangway transcript', 'gangway transcript --last', 'gangway transcript -f reviewer'))
    .action(run);
}

async function run(ref: string | undefined, options: Options): Promise<void> {
  const { journals } = findHome(process.env);
  if (ref === undefined && !options.last && !options.follow) return list(journals, options);
  const json = Boolean(options.json);
  const selection = await selectTurn(journals, ref, Boolean(options.follow));
  if (options.follow) {
    if (!selection.turn) printNote('Waiting for a turn.');
    return followTurns(journals, selection, json);
  }
  if (!selection.turn) throw new Failure('not_found', `${NONE} Start one with \`gangway ask\`.`);
  const printer = new Printer(journals, selection.turn, json);
  await printer.catchUp();
  if (!printer.ended && !printer.unread) printNote('\nThis turn has not ended. Add -f to follow it.');
}

async function list(journals: string, options: Options): Promise<void> {
  const turns = await recentTurns(journals, options.limit);
  const rows = turns.map(({ turn, agent, status, startedAt, endedAt, prompt }) => [
    turn,
    localTime(startedAt),
    `@${agent}`,
    status,
    endedAt === null ? '' : duration(endedAt - startedAt),
    clip(oneLine(prompt), 50),
  ]);
  const heading = ['TURN', 'STARTED', 'AGENT', 'STATUS', 'TOOK', 'PROMPT'];
  report(options, { turns }, turns.length > 0 ? table([heading, ...rows]) : NONE);
}
