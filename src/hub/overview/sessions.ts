import { sql } from 'kysely';
import type { DeviceSessions, Session } from '../../protocol/overview.ts';
import type { Db } from '../db/tables.ts';
import { storable } from '../db/transact.ts';
import { listDevices } from '../devices/devices.ts';
import type { Hub } from '../hub.ts';
import type { PersonCaller } from '../people/access.ts';
import { readableRooms } from './readable-rooms.ts';

const TURNS_AT_ONCE = 100;

interface Filter {
  workspace: string;
  q: string;
  limit: number;
}

export async function devicesWithSessions(hub: Hub, caller: PersonCaller, filter: Filter): Promise<DeviceSessions[]> {
  const { workspace, q, limit } = filter;
  const devices: DeviceSessions[] = [];
  for (const { id, label, owner, online } of await listDevices(hub, caller, { workspace })) {
    const named = label.toLowerCase().includes(q.toLowerCase());
    const sessions = await sessionsOn(hub.db, caller, id, { workspace, q: named ? '' : q, limit: limit + 1 });
    if (!named && sessions.length === 0) continue;
    devices.push({ id, label, owner, online, sessions: sessions.slice(0, limit), more: sessions.length > limit });
  }
  return devices;
}

/** Walks back through the device's turns until it has met enough conversations. Grouping them would read them all. */
async function sessionsOn(db: Db, caller: PersonCaller, device: string, filter: Filter): Promise<Session[]> {
  const { workspace, q, limit } = filter;
  const rooms = readableRooms(db, caller, workspace);
  let turns = db
    .selectFrom('turns')
    .select(['conversation', 'room', 'agent', 'createdAt'])
    .where((eb) => eb.and({ workspace, device }))
    .where('room', 'in', rooms)
    .orderBy('createdAt', 'desc')
    .limit(TURNS_AT_ONCE);
  if (q) {
    // Both databases fold only ASCII in a column.
    const folded = storable(q).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const pattern = `%${folded.replace(/[!%_]/g, '!$&')}%`;
    const titled = db
      .selectFrom('conversations')
      .select('id')
      .where(sql<boolean>`lower(title) like ${pattern} escape '!'`);
    turns = turns.where('conversation', 'in', titled);
  }

  const sessions = new Map<string, Session>();
  for (let rest = turns; sessions.size < limit; ) {
    const rows = await db
      .selectFrom(rest.as('t'))
      .innerJoin('conversations as c', 'c.id', 't.conversation')
      .innerJoin('agents', 'agents.id', 't.agent')
      .select(['t.conversation', 't.room', 'c.title', 'agents.name as agent', 't.createdAt as askedAt'])
      .select((eb) =>
        eb
          .exists(
            eb
              .selectFrom('turns as open')
              .select('open.device')
              .whereRef('open.conversation', '=', 't.conversation')
              .where('open.device', '=', device)
              .where('open.endedAt', 'is', null),
          )
          .as('active'),
      )
      .orderBy('t.createdAt', 'desc')
      .orderBy('t.conversation', 'desc')
      .execute();
    for (const row of rows) {
      if (!sessions.has(row.conversation)) sessions.set(row.conversation, { ...row, active: Boolean(row.active) });
    }
    const last = rows[TURNS_AT_ONCE - 1];
    if (!last) break;
    rest = turns.where('createdAt', '<=', last.askedAt).where('conversation', 'not in', [...sessions.keys()]);
  }
  return [...sessions.values()].slice(0, limit);
}
