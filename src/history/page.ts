import { Failure } from '../protocol/failure.ts';
import type { HistoryItem, PageQuery, SessionPage } from '../protocol/history.ts';
import type { Entry, Log } from './stores/log.ts';

/** What a page may still take: items, bytes of JSON, and bytes of the store to look through. */
interface Room {
  items: number;
  json: number;
  read: number;
}

const WHOLE: Room = { items: 200, json: 900_000, read: 16 * 1024 * 1024 };
const HALF: Room = { items: WHOLE.items / 2, json: WHOLE.json / 2, read: WHOLE.read / 2 };

type Page = Pick<SessionPage, 'items' | 'before' | 'after' | 'more' | 'reset'>;

const sizeOf = (item: HistoryItem) => Buffer.byteLength(JSON.stringify(item));

/** A record's items, cut down if they would fill more than half a page. */
function itemsOf({ items, start }: Entry): HistoryItem[] {
  let json = 0;
  const over = items.findIndex((item, nth) => {
    json += sizeOf(item);
    return json > HALF.json - 200 || nth >= HALF.items - 1;
  });
  if (over < 0) return items;
  const text = `${items.length - over} more parts of this record are left out.`;
  return [...items.slice(0, over), { id: `${start}.rest`, at: null, type: 'notice', text }];
}

/** Takes entries while there is room, which it uses up. */
function take(entries: Iterable<Entry>, room: Room): { taken: Entry[]; full: boolean } {
  const taken: Entry[] = [];
  for (const entry of entries) {
    const items = itemsOf(entry);
    room.items -= items.length;
    room.json -= items.reduce((sum, item) => sum + sizeOf(item) + 1, 0);
    if (room.items < 0 || room.json < 0 || room.read <= 0) return { taken, full: true };
    room.read -= entry.bytes;
    taken.push({ ...entry, items });
  }
  return { taken, full: false };
}

function parseCursor(cursor: string): { position: number; seal: string; clock: number } {
  const [, position, seal = '', clock = 0] = /^(\d{1,15})(?:\.(\w*)\.(\d{1,15}))?$/.exec(cursor) ?? [];
  if (!position) throw new Failure('invalid_request', 'That is not a cursor of this session. Open the session again.');
  return { position: Number(position), seal, clock: Number(clock) };
}

export function readPage(log: Log, query: Omit<PageQuery, 'session'>): Page {
  const [end, clock] = [log.end(), log.clock()];
  const cursorAt = (position: number) => `${position}.${log.seal(position)}.${clock}`;

  /** The entries that fit before a position, then `revised`, and those that fit from it on. */
  function pageAt(position: number, before: Room | null, after: Room | null, revised: Entry[] = []): Page {
    const earlier = before ? take(log.back(position), { ...before }) : { taken: [], full: position > 0 };
    const later = after ? take(log.forth(position), { ...after }) : { taken: [], full: position < end };
    return {
      items: [...earlier.taken.toReversed(), ...revised, ...later.taken].flatMap(({ items }) => items),
      before: earlier.full ? cursorAt(earlier.taken.at(-1)?.start ?? position) : null,
      after: cursorAt(later.taken.at(-1)?.end ?? position),
      more: later.full,
      reset: false,
    };
  }

  const atEnd = (reset: boolean) => ({ ...pageAt(end, WHOLE, null), reset });
  const given = query.after ?? query.before ?? query.around;
  if (given === undefined) return atEnd(false);
  const { position, seal, clock: since } = parseCursor(given);
  if (position > end) return atEnd(true);
  if (query.after === undefined && query.before === undefined) return pageAt(position, HALF, HALF);
  if (seal !== log.seal(position)) return atEnd(true);
  if (query.after === undefined) return pageAt(position, WHOLE, null);
  const room = { ...WHOLE };
  const revised = take(log.revised(position, since), room);
  return revised.full ? atEnd(true) : pageAt(position, null, room, revised.taken);
}
