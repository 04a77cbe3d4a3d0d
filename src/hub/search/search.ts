import { Failure } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Hit, Search, ToldHit } from '../../protocol/search.ts';
import { keyAt } from '../../protocol/search-merge.ts';
import { clausesOf, plainText, snippetOf } from '../../protocol/search-text.ts';
import { findAgent } from '../agents/agents.ts';
import type { Db } from '../db/tables.ts';
import { mayRead, type Reader } from '../people/access.ts';
import { roomName } from '../rooms/rooms.ts';
import { catchUp, indexOf } from './catch-up.ts';
import { ITEMS } from './items.ts';

const CATCH_UP_MS = 1_000;
const MAX_CLAUSES = 32;

interface Request extends Omit<Search, 'workspace'> {
  /** The id of one that the reader is in. */
  workspace: string;
  /** An id. */
  room?: string;
  before?: number;
  limit: number;
  snippetChars: number;
}

/** To be called before a search, outside any transaction. Says whether some changes are still not indexed. */
export async function stillIndexing(db: Db): Promise<boolean> {
  const deadline = performance.now() + CATCH_UP_MS;
  return !(await catchUp(db, () => performance.now() < deadline));
}

/** A page of hits, newest first. No order by relevance: a word's weight would tell of rooms that the reader is not in. */
export async function search(
  db: Db,
  reader: Reader,
  request: Request,
): Promise<{ results: Hit[]; next: number | null }> {
  const { q, workspace, kind, since = 0, until, before = Number.MAX_SAFE_INTEGER, limit, snippetChars } = request;
  const clauses = clausesOf(q);
  if (clauses.length > MAX_CLAUSES) {
    throw new Failure(
      'too_large',
      `A search takes ${MAX_CLAUSES} words. Use fewer, or put them in quotes as a phrase.`,
    );
  }
  const rooms = await db
    .selectFrom('rooms')
    .select(['id', roomName().as('name'), 'kind', 'archivedAt'])
    .where('workspace', '=', workspace)
    .where(mayRead(reader, 'rooms.id'))
    .execute();
  const places = [workspace, ...rooms.map(({ id }) => id)].filter((id) => id === (request.room ?? id));
  const agent = request.agent && (await findAgent(db, workspace, request.agent)).id;
  if (clauses.length === 0) return { results: [], next: null };

  const entries = await indexOf(db).lookUp(db, {
    clauses,
    labels: [kind, agent].flatMap((label) => label || []),
    workspace,
    places,
    from: keyAt(since),
    below: until === undefined ? before : Math.min(before, keyAt(until)),
    limit: limit + 1,
  });
  const results: Hit[] = [];
  for (const { source, id } of entries.slice(0, limit)) {
    const item = await ITEMS[source](db, id);
    if (item?.workspace !== workspace) continue;
    const { workspace: _, titleCounts, agents: __, text, ...hit } = item;
    const room = rooms.find((one) => one.id === item.room);
    results.push({
      ...hit,
      title: snippetOf(item.title, titleCounts ? clauses : [], LIMITS.pathChars),
      snippet: snippetOf(text, clauses, snippetChars),
      room: room ? { id: room.id, name: room.name, kind: room.kind } : null,
      archived: item.archived || Boolean(room?.archivedAt),
    });
  }
  return { results, next: entries.length > limit ? (entries[limit - 1]?.key ?? null) : null };
}

export function tell({ kind, title, snippet, author, room, conversation, position, at, link }: Hit): ToldHit {
  return {
    kind,
    title: plainText(title),
    text: plainText(snippet),
    author: author ?? undefined,
    room: room && room.kind !== 'direct' ? room.name : undefined,
    conversation: conversation ?? undefined,
    position: position ?? undefined,
    at: new Date(at).toISOString(),
    link,
  };
}
