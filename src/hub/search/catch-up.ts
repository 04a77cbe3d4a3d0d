import { setImmediate as otherWork } from 'node:timers/promises';
import { keyAt } from '../../protocol/search-merge.ts';
import { termsOf } from '../../protocol/search-text.ts';
import { isPostgres, lock } from '../db/locks.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import { ITEMS, type Item } from './items.ts';
import { postgresIndex } from './postgres-index.ts';
import { sqliteIndex } from './sqlite-index.ts';
import { type Indexed, placeLabel, type TextIndex } from './text-index.ts';

const BATCH_ITEMS = 500;

export const indexOf = (db: Db): TextIndex => (isPostgres(db) ? postgresIndex : sqliteIndex);

const queued = prepared((db, { limit }: { limit: number }) =>
  db.selectFrom('searchQueue').select(['seq', 'source', 'id']).orderBy('seq').limit(limit),
);

const dropEntry = prepared((db, { id }: { id: string }) =>
  db.deleteFrom('searchEntries').where('id', '=', id).returning('key'),
);

const lastKey = prepared((db, { from, below }: { from: number; below: number }) =>
  db
    .selectFrom('searchEntries')
    .select('key')
    .where('key', '>=', from)
    .where('key', '<', below)
    .orderBy('key', 'desc')
    .limit(1),
);

const addEntry = prepared((db, { key, source, id, room }: Omit<Row<'searchEntries'>, 'stale'>) =>
  db.insertInto('searchEntries').values({ key, source, id, room, stale: 0 }),
);

/** Indexes what has changed, in batches, for as long as `mayGoOn`. Says whether that was all. */
export async function catchUp(db: Db, mayGoOn: () => boolean): Promise<boolean> {
  while ((await queued(db, { limit: 1 })).length > 0) {
    if (!mayGoOn()) return false;
    await db.transaction().execute(indexBatch);
    await otherWork();
  }
  return true;
}

async function indexBatch(db: Db): Promise<void> {
  await lock(db, 'index');
  const index = indexOf(db);
  const deadline = performance.now() + index.batchMs;
  const [removed, added, seen] = [[] as number[], [] as Indexed[], new Set<string>()];
  const done: number[] = [];
  for (const { seq, source, id } of await queued(db, { limit: BATCH_ITEMS })) {
    if (done.length > 0 && performance.now() > deadline) break;
    done.push(seq);
    if (seen.has(id)) continue;
    seen.add(id);
    removed.push(...(await dropEntry(db, { id })).map(({ key }) => key));
    const item = await ITEMS[source](db, id);
    if (!item) continue;
    const key = await freeKey(db, item.at);
    await addEntry(db, { key, source, id, room: item.room });
    const terms = [...termsOf(item.titleCounts ? item.title : ''), ...termsOf(item.text)];
    added.push({ key, terms, labels: labelsOf(item) });
  }
  if (done.length === 0) return;
  await index.write(db, removed, added);
  // Not all up to the last: on PostgreSQL an earlier row may have been committed since.
  await db.deleteFrom('searchQueue').where('seq', 'in', done).execute();
}

async function freeKey(db: Db, time: number): Promise<number> {
  const [from, below] = [keyAt(time), keyAt(time + 1)];
  const key = ((await lastKey(db, { from, below }))[0]?.key ?? from - 1) + 1;
  return key < below ? key : freeKey(db, time + 1);
}

function labelsOf({ workspace, room, kind, agents }: Item): string[] {
  return [workspace, placeLabel(room ?? workspace), kind, ...agents.filter((agent) => agent !== null)];
}
