import { type Command, InvalidArgumentError } from 'commander';
import { findHome } from '../../home/paths.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { report, table } from '../output.ts';

type Days = number | 'forever';

interface Options extends JsonFlag {
  events?: Days;
  audit?: Days;
  conversations?: Days;
}

export function defineRetention(command: Command): void {
  command
    .description("show how long the hub keeps what, or change it as the hub's owner")
    .option('--events <DAYS>', "an ended turn's raw events; its reply and steps stay", parseDays)
    .option('--audit <DAYS>', 'audit entries', parseDays)
    .option('--conversations <DAYS>', 'an idle conversation, with its jobs and attachments', parseDays)
    .addOption(jsonOption('print {eventDays, auditDays, conversationDays}'))
    .addHelpText('after', examples('gangway hub retention', 'gangway hub retention --events 30 --audit forever'))
    .action(retention);
}

function parseDays(text: string): Days {
  if (text === 'forever') return text;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of days, from 1, or "forever".');
}

async function retention({ json, ...given }: Options): Promise<void> {
  const { call } = await (await import('../hub-client.ts')).connectHub(findHome(process.env));
  const [events, audit, conversations] = [given.events, given.audit, given.conversations].map((days) =>
    days === 'forever' ? null : days,
  );
  const body = { eventDays: events, auditDays: audit, conversationDays: conversations };
  const { eventDays, auditDays, conversationDays } = await (Object.keys(given).length > 0
    ? call('PATCH /retention', { body })
    : call('GET /retention', {}));
  const kept = (days: number | null) => (days ? `${days} ${days === 1 ? 'day' : 'days'}` : 'forever');
  const rows = [
    ["Ended turns' raw events", kept(eventDays)],
    ['Audit entries', kept(auditDays)],
    ['Idle conversations', kept(conversationDays)],
  ];
  report({ json }, { eventDays, auditDays, conversationDays }, table([['WHAT', 'KEPT'], ...rows]));
}
