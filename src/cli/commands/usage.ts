import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { costText, noQuotaText, unpricedNote } from '../../protocol/spending.ts';
import type { Spending, UsageReport } from '../../protocol/usage.ts';
import { examples, type JsonFlag, jsonOption, wholeNumber } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { localMinute } from '../local-time.ts';
import { report, table } from '../output.ts';

export function define(command: Command): void {
  command
    .description('show tokens and cost by person, agent and device, and the usage left in each lane')
    .option('--days <N>', 'how many days, in UTC and ending with today', wholeNumber(1, 366), 30)
    .addOption(jsonOption('print {scope, total, days, people, agents, devices, lanes}'))
    .addHelpText('after', examples('gangway usage', 'gangway usage --days 1 --json'))
    .action(show);
}

async function show(options: JsonFlag & { days: number }): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const usage = await call('GET /usage', { query: { days: options.days } });
  const since = `since ${usage.days[0]?.day} (UTC)`;
  const parts = [
    usage.total.turns > 0
      ? `${usage.scope === 'own' ? 'Your turns' : 'Turns'} ${since}\n\n${spent(usage)}`
      : `No turns ${since}.`,
    unpricedNote(usage.total),
    usage.lanes.length > 0 && table([['LANE', 'DEVICE', 'FUEL', 'LEFT'], ...usage.lanes.map(laneRow)]),
  ];
  report(options, usage, parts.filter(Boolean).join('\n\n'));
}

function spent({ total, people, agents, devices }: UsageReport): string {
  const row = (name: string, spending: Spending): string[] => {
    const { turns, inputTokens, cachedTokens, outputTokens } = spending;
    const counts = [turns, inputTokens, cachedTokens, outputTokens].map((count) => count.toLocaleString('en'));
    return [name, ...counts, costText(spending)];
  };
  const group = (head: string, all: UsageReport['people'], mark = ''): string[][] => [
    [head, 'TURNS', 'INPUT', 'CACHED', 'OUTPUT', 'COST'],
    ...all.map((one) => row(mark + one.name, one)),
    [],
  ];
  return table([
    ...group('PERSON', people),
    ...group('AGENT', agents, '@'),
    ...group('DEVICE', devices),
    row('Total', total),
  ]);
}

function laneRow(lane: UsageReport['lanes'][number]): string[] {
  const left = lane.quotas.map(
    ({ name, usedPercent, resetsAt }) =>
      `${name}: ${100 - usedPercent}%${resetsAt ? `, resets ${localMinute(resetsAt)}` : ''}`,
  );
  if (lane.until) left.unshift(`cooling down until ${localMinute(lane.until)}`);
  return [lane.harness, lane.device.name, lane.fuel, left.join('; ') || noQuotaText(lane.fuel)];
}
