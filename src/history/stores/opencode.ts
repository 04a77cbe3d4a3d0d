import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { amountOf, type Fields, fieldsOf, parseFields, textOf } from '../../harness/fields.ts';
import type { HistoryItem } from '../../protocol/history.ts';
import { clip } from '../../protocol/text.ts';
import { answered, called, childKey, type Stamp, said, timeOf } from './items.ts';
import type { Entry, Log } from './log.ts';

const MAX_PART_MB = 8;
const ID_CHARS = 100;
/** Only the parts of a turn that is running change in place. */
const LIVE_PARTS = 500;
/** A part that is written in this time could get the same stamp as one that was read. */
const SAME_MOMENT_MS = 20;
const UNTITLED = /^(New|Child) session - \d{4}-/;

const PARTS = `select p.rowid as position, p.id, p.time_created as at, octet_length(p.data) as bytes,
  iif(octet_length(p.data) <= ${MAX_PART_MB * 1024 * 1024}, p.data, null) as data,
  (select iif(json_valid(m.data), m.data ->> 'role', null) from message m where m.id = p.message_id) as role
  from part p where p.session_id = ?`;
const LATEST = `select rowid as position, time_updated from part where session_id = ? and rowid < ?
  order by rowid desc limit ${LIVE_PARTS}`;

/** Each session's id, and a stamp that changes with it. */
export function opencodeSessions(database: DatabaseSyncInstance): { id: string; stamp: string; changedAt: number }[] {
  const rows: Fields[] = database
    .prepare(`select id, title, time_updated as at, (select p.id || ' ' || p.time_updated from part p
      where p.session_id = s.id order by p.rowid desc limit 1) as last from session s`)
    .all();
  return rows.map(({ id, title, at, last }) => ({
    id: textOf(id),
    stamp: `${at} ${last} ${title}`,
    changedAt: amountOf(at),
  }));
}

/** A part's position is its rowid, which stays when OpenCode updates it. */
export function opencodeLog(database: DatabaseSyncInstance, id: string): Log {
  const one = (sql: string, ...values: number[]): Fields => database.prepare(sql).get(id, ...values) ?? {};
  const lastBefore = (position: number) =>
    one(
      'select rowid + 1 as end, id from part where session_id = ? and rowid < ? order by rowid desc limit 1',
      position,
    );

  function* walk(sql: string, from: number, next: 'start' | 'end'): Generator<Entry> {
    const statement = database.prepare(sql);
    for (let row = statement.get(id, from); row; ) {
      const entry = entryOf(row);
      yield entry;
      row = statement.get(id, entry[next]);
    }
  }

  return {
    facts() {
      const { title, directory, parent_id } = one('select title, directory, parent_id from session where id = ?');
      const summary = UNTITLED.test(textOf(title)) ? '' : textOf(title);
      return { summary, folder: textOf(directory), parent: textOf(parent_id) };
    },
    end: () => amountOf(lastBefore(Number.MAX_SAFE_INTEGER).end),
    forth: (from) => walk(`${PARTS} and p.rowid >= ? order by p.rowid limit 1`, from, 'end'),
    back: (before) => walk(`${PARTS} and p.rowid < ? order by p.rowid desc limit 1`, before, 'start'),
    seal: (position) => textOf(lastBefore(position).id).replace(/\W/g, '').slice(0, ID_CHARS),
    clock() {
      const { latest } = one(`select max(time_updated) as latest from (${LATEST})`, Number.MAX_SAFE_INTEGER);
      return Math.min(timeOf(latest) ?? 0, Date.now() - SAME_MOMENT_MS);
    },
    *revised(before, since) {
      const changed = database.prepare(`select position from (${LATEST}) where time_updated > ? order by position`);
      for (const { position } of changed.all(id, before, since))
        yield entryOf(one(`${PARTS} and p.rowid = ?`, position));
    },
  };
}

function entryOf({ position, id, at, bytes, data, role }: Fields): Entry {
  const stamp = { id: clip(textOf(id), ID_CHARS), at: timeOf(at) };
  const items =
    data === null
      ? said(stamp, 'notice', `A record of over ${MAX_PART_MB} MB is left out.`)
      : itemsOf(parseFields(textOf(data)) ?? {}, role === 'user' ? role : 'assistant', stamp);
  return { start: amountOf(position), end: amountOf(position) + 1, bytes: amountOf(bytes), items };
}

function itemsOf(part: Fields, role: 'user' | 'assistant', stamp: Stamp): HistoryItem[] {
  switch (part.type) {
    case 'text':
      return part.synthetic || part.ignored ? [] : said(stamp, role, textOf(part.text));
    case 'file':
      return said(stamp, 'notice', `${textOf(part.filename) || 'A file'} was attached.`);
    case 'compaction':
      return said(stamp, 'notice', 'The conversation was compacted.');
    case 'tool': {
      const { status, input, output, error, metadata } = fieldsOf(part.state);
      const call = called(stamp, part.callID, part.tool, fieldsOf(input));
      if (status !== 'completed' && status !== 'error') return [call];
      const { exit, sessionId } = fieldsOf(metadata);
      const failed = status === 'error' || Boolean(exit);
      const result = { ...stamp, id: `${stamp.id}.result` };
      return [call, answered(result, part.callID, textOf(output ?? error), failed, childKey('opencode', sessionId))];
    }
    default:
      return [];
  }
}
