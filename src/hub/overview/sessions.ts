import { sql } from 'kysely';
import type { DeviceSessions, Session } from '../../protocol/overview.ts';
import type { Db } from '../db/tables.ts';
import { storable } from '../db/transact.ts';
import { listDevices } from '../devices/devices.ts';
import type { Hub } from '../hub.ts';
import type { PersonCaller } from '../people/access.ts';
import { readableRooms } from '../rooms/rooms.ts';

interface Filter {
  workspace: string;
  q: string;
  limit: number;
}

/** `since` is how far back its device's turns were read, and 0 if all were. */
type Found = Omit<Session, 'active'> & { device: string; since: number; active: number | boolean };

export async function devicesWithSessions(
  hub: Hub,
  caller: PersonCaller,
  filter: Filter & { devices?: number },
): Promise<{ devices: DeviceSessions[]; more: boolean }> {
  const { workspace, q, limit, devices: most = Infinity } = filter;
  const all = await listDevices(hub, caller, { workspace });
  const rank = ({ owner, online }: (typeof all)[number]) => 2 * Number(owner.id === caller.person) + Number(online);
  if (all.length > most) all.sort((a, b) => rank(b) - rank(a));
  const devices = q ? all : all.slice(0, most + 1);
  const isNamed = ({ label }: { label: string }) => label.toLowerCase().includes(q.toLowerCase());
  const idsOf = (named: boolean) => devices.filter((device) => isNamed(device) === named).map(({ id }) => id);
  const found = new Map([
    ...(await sessionsOn(hub.db, caller, idsOf(true), { workspace, q: '', limit: limit + 1 })),
    ...(await sessionsOn(hub.db, caller, idsOf(false), { workspace, q, limit: limit + 1 })),
  ]);
  const listed = devices.flatMap(({ id, label, owner, online }) => {
    const sessions = found.get(id) ?? [];
    if (!isNamed({ label }) && sessions.length === 0) return [];
    return { id, label, owner, online, sessions: sessions.slice(0, limit), more: sessions.length > limit };
  });
  return { devices: listed.slice(0, most), more: listed.length > most };
}

/** Reads further back only on the devices where it has met too few conversations. Grouping all turns is slow. */
async function sessionsOn(db: Db, caller: PersonCaller, devices: string[], filter: Filter) {
  const found = new Map<string, Session[]>();
  for (let [rest, turns] = [devices, filter.limit * 4]; rest.length > 0; turns *= 8) {
    const met = new Map<string, Map<string, Session>>();
    const unfinished = new Set<string>();
    for (const { device, since, active, ...row } of await amongLatest(db, caller, rest, turns, filter)) {
      // Agents that were asked at once have a row each.
      met.set(device, (met.get(device) ?? new Map()).set(row.conversation, { ...row, active: Boolean(active) }));
      if (since > 0) unfinished.add(device);
    }
    for (const [device, sessions] of met) found.set(device, [...sessions.values()]);
    rest = [...unfinished].filter((device) => (met.get(device)?.size ?? 0) < filter.limit);
  }
  return found;
}

/** The conversations of each device's latest so many turns. A cross join fixes the order in which SQLite reads. */
async function amongLatest(db: Db, caller: PersonCaller, devices: string[], turns: number, filter: Filter) {
  const { workspace, q, limit } = filter;
  // Both databases fold only ASCII in a column.
  const folded = storable(q).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const pattern = `%${folded.replace(/[!%_]/g, '!$&')}%`;
  const titled = sql`and t.conversation in (select id from conversations where lower(title) like ${pattern} escape '!')`;
  // In a subquery, so that the access rule runs once for each room and not for each turn.
  const rooms = readableRooms(db, caller, workspace).clearSelect().select('rooms.id');
  const wanted = sql`t.workspace = ${workspace} and t.room in ${rooms} ${q ? titled : sql``}`;
  const { rows } = await sql<Found>`
    with reach as materialized (
      select d.id as device, coalesce((select t."createdAt" from turns t where t.device = d.id and ${wanted}
        order by t."createdAt" desc limit 1 offset ${turns}), 0) as since
      from devices d where d.id in (${sql.join(devices)})),
    ranked as materialized (
      select reach.device, since, t.conversation, max(t."createdAt") as "askedAt",
        row_number() over (partition by reach.device order by max(t."createdAt") desc, t.conversation desc) as nth
      from reach cross join turns t where t.device = reach.device and t."createdAt" >= since and ${wanted}
      group by reach.device, since, t.conversation)
    select ranked.device, since, ranked.conversation, c.room, c.title, agents.name as agent, "askedAt",
      exists (select 1 from turns o where o.conversation = c.id and o.device = ranked.device and o."endedAt" is null) as active
    from ranked cross join turns t cross join conversations c cross join agents
    where nth <= ${limit} and t.workspace = ${workspace} and t.device = ranked.device and t."createdAt" = "askedAt"
      and t.conversation = ranked.conversation and c.id = ranked.conversation and agents.id = t.agent
    order by nth`.execute(db);
  return rows;
}
