import { Kysely, sql } from 'kysely';
import { digest, newId, newToken } from '../../src/home/tokens.ts';
import { DEFAULT_SETTINGS } from '../../src/hub/agents/save.ts';
import { isPostgres } from '../../src/hub/db/locks.ts';
import { postgresDialect } from '../../src/hub/db/postgres.ts';
import { sqliteDialect } from '../../src/hub/db/sqlite.ts';
import type { Db } from '../../src/hub/db/tables.ts';

/** A workspace has ten people, each with two devices and an agent on each. One agent in ten has both in its pool. */
const [PEOPLE, DEVICES_EACH] = [10, 2];
const TURNS_PER_CONVERSATION = 10;
const SETTINGS = JSON.stringify({
  ...JSON.parse(DEFAULT_SETTINGS),
  harnesses: [{ harness: 'claude-code', model: null }],
});

/** A device, its agent and its owner. */
export interface Seat {
  index: number;
  agent: string;
  deviceToken: string;
  personToken: string;
}

/** Fills a running hub's tables directly, since its API would take an hour. */
export class Seeder {
  private readonly db: Db;
  private batches = 0;

  constructor(file: string, databaseUrl?: string) {
    this.db = new Kysely({ dialect: databaseUrl ? postgresDialect(databaseUrl) : sqliteDialect(file) });
  }

  async seats(count: number): Promise<Seat[]> {
    const seats: Seat[] = [];
    const createdAt = Date.now();
    await this.write(async (db) => {
      await sql`create table seats (n integer primary key, workspace text, room text, person text, device text, agent text)`.execute(
        db,
      );
      while (seats.length < count) {
        const [workspace, room] = [newId('wsp'), newId('rom')];
        await add(db, 'workspaces', { id: workspace, name: `Team ${seats.length}`, createdAt });
        await add(db, 'rooms', { id: room, workspace, name: 'general', kind: 'public', createdAt });
        for (let member = 0; member < PEOPLE; member++) {
          const [person, personToken, name] = [newId('per'), newToken('person'), `person${seats.length}`];
          await add(db, 'people', { id: person, name, username: name, createdAt });
          await add(db, 'members', { workspace, person, role: member ? 'member' : 'admin', createdAt });
          await add(db, 'credentials', {
            id: newId('crd'),
            hash: digest(personToken),
            kind: 'api',
            person,
            name,
            createdAt,
          });
          const devices = Array.from({ length: DEVICES_EACH }, () => newId('dev'));
          for (const device of devices) {
            const [n, agent, deviceToken] = [seats.length, newId('agt'), newToken('device')];
            const pool = n % 10 === 8 ? JSON.stringify(devices.slice(1)) : null;
            await add(db, 'devices', {
              id: device,
              owner: person,
              label: `device${n}`,
              kind: 'paired',
              tokenHash: digest(deviceToken),
              createdAt,
            });
            await add(db, 'agents', {
              id: agent,
              workspace,
              name: `agent${n}`,
              device,
              pool,
              settings: SETTINGS,
              createdAt,
            });
            await add(db, 'seats', { n, workspace, room, person, device, agent });
            seats.push({ index: n, agent, deviceToken, personToken });
          }
        }
      }
    });
    return seats.slice(0, count);
  }

  /** Has a seat's agent work in a folder, and so on one turn at a time. */
  async giveFolder({ agent }: Seat): Promise<void> {
    await this.db.updateTable('agents').set({ folder: '/home/someone/code' }).where('id', '=', agent).execute();
  }

  /**
   * Adds turns, dealt out over `seats` seats from `first`. A queued one has a conversation of its own, and is not noticed
   * until its device next reports. A finished one has its message, events, reply and audit entry.
   */
  async turns(status: 'queued' | 'done', count: number, first: number, seats: number): Promise<void> {
    const [now, done] = [Date.now(), status === 'done'];
    const each = done ? TURNS_PER_CONVERSATION : 1;
    const id = (kind: string, n = 'i'): string => `'${kind}_0${this.batches}x' || (10000000 + ${n})`;
    const [conversation, position] = [id('cnv', `i / ${each}`), `2 * (i % ${each}) + 2`];
    const insert = (db: Db, table: string, columns: Record<string, string | number>, where = 'true') =>
      sql
        .raw(`with recursive numbers (i) as (select 0 union all select i + 1 from numbers where i < ${count - 1})
          insert into ${table} ("${Object.keys(columns).join('", "')}") select ${Object.values(columns).join(', ')}
          from numbers cross join seats where seats.n = ${first} + (i / ${each}) % ${seats} and ${where}`)
        .execute(db);
    this.batches++;
    await this.write(async (db) => {
      const [turn, message] = [id('trn'), { conversation, createdAt: now, attachments: `'[]'` }];
      const about = { workspace: 'workspace', agent: 'agent' };
      await insert(
        db,
        'conversations',
        { id: conversation, room: 'room', title: `'Load'`, agent: 'agent', lastPosition: 2 * each, updatedAt: now },
        `i % ${each} = 0`,
      );
      if (!done)
        await insert(db, 'messages', { ...message, id: id('ask'), position: 1, person: 'person', text: `'Short'` });
      await insert(db, 'messages', { ...message, id: id('msg'), position, agent: 'agent', turn, text: `''` });
      await insert(db, 'turns', {
        ...{
          ...about,
          id: turn,
          room: 'room',
          conversation,
          requester: 'person',
          device: 'device',
          message: id('msg'),
        },
        ...{ prompt: `${position} - 1`, position, status: `'${status}'`, place: 'i', parked: 0, createdAt: now },
        ...(done ? { epoch: 1, seq: 3, startedAt: now, endedAt: now } : { epoch: 0, seq: 0 }),
      });
      if (done) {
        await insert(db, 'events', { turn, epoch: 1, seq: 3, batch: `'[]'` });
        await insert(db, 'replies', { turn, parts: `'[]'` });
        await insert(db, 'audit', {
          ...about,
          id: id('aud'),
          at: now,
          action: `'turn'`,
          outcome: `'asked'`,
          turn,
          subject: `'Short'`,
        });
      }
      await db.deleteFrom('searchQueue').execute();
    });
    // What either database would have done by itself long before it held this much.
    for (const statement of isPostgres(this.db) ? ['analyze', 'checkpoint'] : ['pragma wal_checkpoint(truncate)'])
      await sql.raw(statement).execute(this.db);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }

  /** Without the checks of foreign keys, which would take most of the time. */
  private async write(work: (db: Db) => Promise<void>): Promise<void> {
    const postgres = isPostgres(this.db);
    if (!postgres)
      for (const pragma of ['foreign_keys = off', 'cache_size = -500000'])
        await sql.raw(`pragma ${pragma}`).execute(this.db);
    await this.db.transaction().execute(async (db) => {
      if (postgres) await sql`set local session_replication_role = replica`.execute(db);
      await work(db);
    });
  }
}

function add(db: Db, table: string, row: Record<string, string | number | null>): Promise<unknown> {
  const columns = sql.join(Object.keys(row).map((name) => sql.ref(name)));
  return sql`insert into ${sql.table(table)} (${columns}) values (${sql.join(Object.values(row))})`.execute(db);
}
