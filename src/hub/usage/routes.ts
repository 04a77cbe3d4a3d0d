import { DAY_MS, dayText } from '../../protocol/days.ts';
import { tokensOf } from '../../protocol/spending.ts';
import type { UsageReport } from '../../protocol/usage.ts';
import type { Db } from '../db/tables.ts';
import { stateOf } from '../devices/devices.ts';
import type { Handlers } from '../http/handler.ts';
import { findWorkspace } from '../people/access.ts';
import { dayOf, EVERYONE, NOTHING, SUMS, spendingOf } from './sums.ts';

export const usageRoutes = {
  async 'GET /usage'({ hub: { db }, caller, query }) {
    const { id, role } = await findWorkspace(db, caller, query.workspace);
    const first = dayOf(Date.now()) - query.days + 1;
    const sums = db
      .selectFrom('spending')
      .select(SUMS)
      .where('spending.workspace', '=', id)
      .where('whose', '=', role === 'member' ? caller.person : EVERYONE)
      .where('day', '>=', first);
    // Each facet holds every turn once.
    const once = sums.where('facet', '=', 'person');
    const byDay = new Map((await once.select('day').groupBy('day').execute()).map((row) => [row.day, spendingOf(row)]));
    const rows = await db
      .selectFrom(sums.select(['facet', 'subject']).groupBy(['facet', 'subject']).as('sums'))
      .leftJoin('people', 'people.id', 'subject')
      .leftJoin('agents', 'agents.id', 'subject')
      .leftJoin('devices', 'devices.id', 'subject')
      .selectAll('sums')
      .select(['people.name as person', 'agents.name as agent', 'devices.label as device'])
      .execute();
    const by = (facet: (typeof rows)[number]['facet']): UsageReport['people'] =>
      rows
        .filter((row) => row.facet === facet)
        .map((row) => ({ id: row.subject, name: row[facet] ?? '', ...spendingOf(row) }))
        .sort((a, b) => tokensOf(b) - tokensOf(a));
    return {
      scope: role === 'member' ? 'own' : 'workspace',
      total: spendingOf(await once.executeTakeFirstOrThrow()),
      days: Array.from({ length: query.days }, (_, index) => ({
        day: dayText((first + index) * DAY_MS),
        ...(byDay.get(first + index) ?? NOTHING),
      })),
      people: by('person'),
      agents: by('agent'),
      devices: by('device'),
      lanes: await lanesOf(db, id),
    };
  },
} satisfies Partial<Handlers>;

export async function lanesOf(db: Db, workspace: string): Promise<UsageReport['lanes']> {
  const devices = await db
    .selectFrom('devices')
    .innerJoin('members', 'members.person', 'devices.owner')
    .select(['devices.id', 'devices.label', 'devices.state'])
    .where('members.workspace', '=', workspace)
    .where('devices.removedAt', 'is', null)
    .orderBy('devices.label')
    .execute();
  const now = Date.now();
  return devices.flatMap((device) =>
    (stateOf(device)?.lanes ?? [])
      .filter(({ enabled, found }) => enabled && found)
      .map(({ harness, label, fuel, quotas, until }) => ({
        device: { id: device.id, name: device.label },
        ...{ harness, label, fuel },
        quotas: quotas.filter(({ resetsAt }) => (resetsAt ?? Infinity) > now),
        until: until && until > now ? until : null,
      })),
  );
}
