import { randomUUID } from 'node:crypto';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Hit, Search } from '../../protocol/search.ts';
import { edgeOfDay } from '../../protocol/search-days.ts';
import { type Piece, plainText } from '../../protocol/search-text.ts';
import { visible } from '../../protocol/text.ts';
import { followTurn } from '../ask/follow.ts';
import { Screen } from '../ask/screen.ts';
import { examples, type JsonFlag, jsonOption, wholeNumber } from '../help.ts';
import { type Query, searchEverywhere } from '../history/search.ts';
import { connectHub, type HubClient } from '../hub-client.ts';
import { describeRequest, howToAnswer } from '../inbox-text.ts';
import { printJson, printNote } from '../output.ts';

interface Options extends JsonFlag, Partial<Omit<Query, 'q'>> {
  summarise?: string;
}

export function define(command: Command): void {
  command
    .description('search messages, jobs, files, decisions and your own sessions, newest first')
    .argument('<WORDS...>', 'all must occur; "in quotes" is a phrase, and deplo* a beginning')
    .addOption(new Option('--kind <KIND>', 'only this kind').choices(['message', 'job', 'file', 'decision', 'session']))
    .option('--agent <NAME>', 'only what this agent wrote, its jobs, and decisions for it')
    .option('--room <NAME>', 'only in this room')
    .option('--since <DAY>', 'from this day, such as 2026-03-01', day('start'))
    .option('--until <DAY>', 'up to and including this day', day('end'))
    .option('--limit <N>', 'how many hits, up to 100 (default: 20)', wholeNumber(1, 100))
    .option('--before <NEXT>', 'the page after the one that gave this', wholeNumber(1))
    .addOption(new Option('--summarise <AGENT>', 'have this agent sum up the hits').conflicts(['limit', 'before']))
    .addOption(jsonOption('print {results, next, unasked}, or with --summarise {summary, turn, conversation}'))
    .addHelpText(
      'after',
      examples(
        'gangway search getUserName --kind file',
        `gangway search '"rate limit"' --room backend --since 2026-03-01`,
        'gangway search flaky test --summarise dev',
        'gangway search -- --force-with-lease',
      ),
    )
    .action(run);
}

function day(edge: 'start' | 'end') {
  return (text: string): number => {
    const time = edgeOfDay(text, edge);
    if (time === undefined) throw new InvalidArgumentError('Give a day such as 2026-03-01.');
    return time;
  };
}

async function run(words: string[], { json, summarise: by, ...filters }: Options, command: Command): Promise<void> {
  const query = { ...filters, q: words.join(' ').trim() };
  if (!query.q) command.error('nothing to search for; give WORDS');
  const home = findHome(process.env);
  const { kind, limit = 20 } = query;
  if (by) {
    if (kind === 'session') command.error('no agent is given your own sessions; leave out --kind session');
    return summarise(await connectHub(home), { ...query, kind, by }, { json });
  }
  const page = await searchEverywhere(home, { ...query, limit });
  if (json) return printJson(page);
  process.stdout.write(`${page.results.map(describe).join('\n\n') || 'Nothing was found.'}\n`);
  if (page.next) printNote(`\nFor older hits, add --before ${page.next}`);
  if (page.hubProblem) printNote(`Only this computer's sessions were searched. ${page.hubProblem}`);
  for (const { label, reason } of page.unasked) printNote(`The sessions on ${label} were not searched. ${reason}`);
  if (page.indexing) printNote('The index is still catching up, so some hits may be missing.');
}

function describe({ kind, id, title, snippet, author, room, device, archived, at, link }: Hit): string {
  const where = room && (room.kind === 'direct' ? 'direct' : `#${room.name}`);
  const facts = [kind, where, device?.name, author, new Date(at).toLocaleDateString('sv'), archived && 'archived'];
  const head = `${marked(title)}  (${visible(facts.filter(Boolean).join(', '))})`;
  return [head, plainText(snippet).trim() && marked(snippet), visible(device ? id : link)].filter(Boolean).join('\n  ');
}

function marked(pieces: Piece[]): string {
  const bold = process.stdout.isTTY && process.stdout.hasColors();
  return pieces.map(({ text, match }) => (match && bold ? `\x1b[1m${visible(text)}\x1b[22m` : visible(text))).join('');
}

async function summarise(hub: HubClient, search: Search & { by: string }, { json }: JsonFlag): Promise<void> {
  const { room, notice } = await hub.call('POST /direct-messages', { body: { members: [search.by], confirm: true } });
  if (notice) printNote(notice);
  const body = { ...search, into: room?.id ?? '' };
  const asked = await hub.call('POST /search/summaries', { body, idempotencyKey: randomUUID() });
  const screen = new Screen();
  const name = body.by.replace(/^@/, '');
  if (asked.withheld > 0) screen.note(`Hits left out, from rooms that @${name} is not in: ${asked.withheld}.`);
  for await (const event of followTurn(hub, asked.turn, screen.note)) {
    if (!json) screen.show(event);
    if (event.type === 'ask') {
      screen.note(`${describeRequest(name, event.request)}\n${howToAnswer(event.item, event.request)}`);
    }
    if (event.type !== 'end') continue;
    if (event.status !== 'done') throw new Failure(event.status, event.reason ?? `The turn ended as ${event.status}.`);
    if (json) printJson({ ...asked, summary: event.reply });
  }
}
