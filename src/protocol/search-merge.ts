import { type HistoryHit, type HistoryHits, type HistoryQuery, sessionLink } from './history.ts';
import type { Hit } from './search.ts';
import type { Named } from './views.ts';

const KEYS_PER_MS = 1024;
/** A page never ends among sessions' hits of one millisecond, so a few more are fetched than are shown. */
const SLACK = 50;

/** The first key of a moment. Hits are paged by key. */
export const keyAt = (time: number) => time * KEYS_PER_MS;

interface Page {
  results: Hit[];
  next: number | null;
  indexing: boolean;
}

interface Asked {
  q: string;
  kind?: string;
  agent?: string;
  room?: string;
  since?: number;
  until?: number;
  before?: number;
  limit: number;
}

/** What to ask a device. Undefined if the search is narrowed to what only the hub has. */
export function historyQueryOf({ q, kind, agent, room, since, until, before, limit }: Asked): HistoryQuery | undefined {
  if (agent || room || (kind && kind !== 'session')) return undefined;
  const end = Math.min(until ?? Infinity, Math.floor((before ?? Infinity) / KEYS_PER_MS));
  return { q, since, until: end === Infinity ? undefined : end, limit: limit + SLACK };
}

/** One page, newest first, of the hub's hits and those of devices. */
export function withSessions<P extends Page>(page: P, found: (HistoryHits & { device: Named })[], limit: number): P {
  const indexing = page.indexing || found.some((one) => one.indexing);
  const sessions = found.flatMap(({ device, hits }) => hits.map((hit) => hitOf(device, hit)));
  if (sessions.length === 0) return { ...page, indexing };
  const all = [...page.results, ...sessions].sort((a, b) => b.at - a.at);
  const last = all[limit - 1]?.at ?? 0;
  const results = all.filter(({ at }) => at >= last);
  const more = results.length < all.length || page.next !== null || found.some((one) => one.more);
  return { ...page, results, next: more ? Math.max(keyAt(last), page.next ?? 0) : null, indexing };
}

function hitOf(device: Named, hit: HistoryHit): Hit {
  const { session, snippet, author, at } = hit;
  return {
    kind: 'session',
    id: session.key,
    title: [{ text: session.title, match: false }],
    snippet,
    link: sessionLink(device.id, session.key, hit),
    author: author === 'user' ? 'you' : session.harness,
    room: null,
    conversation: null,
    position: null,
    job: null,
    device,
    archived: false,
    at,
  };
}
