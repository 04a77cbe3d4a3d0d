import { type Command, Option } from 'commander';
import type { History } from '../../history/history.ts';
import { findHome } from '../../home/paths.ts';
import {
  HistoryHarness,
  type HistoryItem,
  type NativeSession,
  PageQuery,
  SessionsQuery,
} from '../../protocol/history.ts';
import { parseInput } from '../../protocol/problems.ts';
import { clip, visible } from '../../protocol/text.ts';
import { defineContinue } from '../fork/continue.ts';
import { defineResume } from '../fork/resume.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { withLocalHistory } from '../history/local.ts';
import { connectHub } from '../hub-client.ts';
import { localMinute } from '../local-time.ts';
import { printJson, printNote, report, table } from '../output.ts';

interface Options extends JsonFlag {
  device?: string;
}

const deviceOption = () => new Option('--device <LABEL>', 'another of your computers, which must share its sessions');

export function define(command: Command): void {
  command.description('the sessions that you ran by hand in Claude Code, Codex and OpenCode');
  command
    .command('list', { isDefault: true })
    .description('list them, last changed first')
    .addOption(deviceOption())
    .addOption(new Option('--harness <H>', 'only those of this harness').choices(HistoryHarness.options))
    .option('--title <TEXT>', 'only those with this in their title or folder')
    .option('--limit <N>', 'how many, up to 100', '20')
    .option('--before <NEXT>', 'the page after the one that gave this')
    .addOption(jsonOption('print {sessions, next, indexing, problems}'))
    .addHelpText('after', examples('gangway history list --harness codex', 'gangway history list --device laptop'))
    .action(list);
  command
    .command('show')
    .description("print a session's end")
    .argument('<KEY>', 'as the list gives it')
    .addOption(deviceOption())
    .option('--before <CURSOR>', 'the page before the one that gave this')
    .option('--tools', 'with the output of commands')
    .addOption(jsonOption('print {session, family, resume, items, before, after}'))
    .addHelpText('after', examples('gangway history show codex:019a4c1e-7b2d-7c10-a6f3-5e0d2b9c8f41 --tools'))
    .action(show);
  defineContinue(command);
  defineResume(command);
  command.addHelpText('after', examples('gangway history', 'gangway search flaky --kind session'));
}

async function read<T>(id: string | undefined, work: (history: Pick<History, 'sessions' | 'page'>) => Promise<T>) {
  const home = findHome(process.env);
  if (!id) return withLocalHistory(home, work);
  const { call } = await connectHub(home);
  return work({
    sessions: (query) => call('GET /devices/:id/sessions', { id, query }),
    page: (query) => call('GET /devices/:id/session', { id, query }),
  });
}

async function list(options: Options): Promise<void> {
  const query = parseInput(SessionsQuery, options, 'the options');
  const page = await read(options.device, (history) => history.sessions(query));
  const rows = page.sessions.map(({ key, updatedAt, title, folder }) => [
    key,
    localMinute(updatedAt),
    clip(title, 50),
    folder ?? '',
  ]);
  report(options, page, rows.length > 0 ? table([['KEY', 'CHANGED', 'TITLE', 'FOLDER'], ...rows]) : 'No sessions.');
  if (options.json) return;
  if (page.next) printNote(`\nFor older ones, add --before ${page.next}`);
  if (page.indexing) printNote('The index is still catching up, so some may be missing.');
  if (options.device) for (const problem of page.problems) printNote(problem);
}

async function show(session: string, options: Options & { tools?: true }): Promise<void> {
  const query = parseInput(PageQuery, { ...options, session }, 'the options');
  const page = await read(options.device, (history) => history.page(query));
  if (options.json) return printJson(page);
  const blocks = page.items.flatMap((item) => (item.type === 'result' && !options.tools ? [] : describe(item)));
  const below = page.family.filter(({ parent }) => parent === session).map((child) => `Sub-agent ${heading(child)}`);
  process.stdout.write(`${visible([heading(page.session), ...blocks, ...below].join('\n\n'))}\n`);
  if (page.before) printNote(`\nFor what came earlier, add --before ${page.before}`);
  if (page.resume) printNote(`\nTo resume it: ${page.resume}`);
}

function heading({ key, title }: NativeSession): string {
  return `${key}  ${title}`;
}

function describe(item: HistoryItem): string {
  if (item.type === 'call') return `● ${item.tool}  ${item.title}`;
  if (item.type === 'result') return (item.output.trimEnd() || '(nothing)').replace(/^/gm, '  ');
  return item.text.trim().replace(/^/gm, { user: '> ', notice: '! ', assistant: '' }[item.type]);
}
