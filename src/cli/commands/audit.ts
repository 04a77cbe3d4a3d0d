import { type Command, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { clip } from '../../protocol/text.ts';
import { AuditEntry } from '../../protocol/views.ts';
import { examples, type JsonFlag, jsonOption, wholeNumber } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { localTime } from '../local-time.ts';
import { printNote, report, table } from '../output.ts';

interface Options extends JsonFlag {
  agent?: string;
  action?: AuditEntry['action'];
  before?: string;
  limit?: number;
}

export function define(command: Command): void {
  command
    .description('show who asked, what was decided and by whom, newest first')
    .option('--agent <NAME>', "only this agent's entries")
    .addOption(new Option('--action <A>', 'only entries of this kind').choices(AuditEntry.shape.action.options))
    .option('--before <ID>', 'only entries older than this one')
    .option('--limit <N>', 'how many, at most 100 (default: 50)', wholeNumber(1, 100))
    .addOption(jsonOption('print {entries, next}'))
    .addHelpText('after', examples('gangway audit', 'gangway audit --agent dev --action approval --json'))
    .action(audit);
}

async function audit({ json, ...query }: Options): Promise<void> {
  const page = await (await connectHub(findHome(process.env))).call('GET /audit', { query });
  const rows = page.entries.map(({ at, agent, requester, action, outcome, by, subject }) => [
    localTime(at),
    agent ? `@${agent.name}` : '',
    requester?.name ?? '',
    `${action} ${outcome}`,
    by?.name ?? 'the device',
    clip(subject, 80),
  ]);
  report(
    { json },
    page,
    rows.length ? table([['WHEN', 'AGENT', 'FOR', 'WHAT', 'BY', 'ABOUT'], ...rows]) : 'Nothing yet.',
  );
  if (page.next && !json) printNote(`Older entries: gangway audit --before ${page.next}`);
}
