import { setImmediate as otherWork } from 'node:timers/promises';
import { keyAt } from '../../protocol/search-merge.ts';
import { termsOf } from '../../protocol/search-text.ts';
import { lock } from '../db/locks.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import { ITEMS, type Item } from './items.ts';
import { type Indexed, placeLabel, writeIndex } from './sqlite-index.ts';

const BATCH_ITEMS = 500;
/** A batch holds the database, so a turn may have to wait for one. */
const BATCH_MS = 8;

const queued = prepared((db, { limit }: { limit: number }) =>
  db.selectFrom('searchQueue').selectAll().orderBy('seq').limit(limit),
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
  const deadline = performance.now() + BATCH_MS;
  const [removed, added, seen] = [[] as number[], [] as Indexed[], new Set<string>()];
  let done = 0;
  for (const { seq, source, id } of await queued(db, { limit: BATCH_ITEMS })) {
    if (done > 0 && performance.now() > deadline) break;
    done = seq;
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
  await writeIndex(db, removed, added);
  await db.deleteFrom('searchQueue').where('seq', '<=', done).execute();
}

async function freeKey(db: Db, time: number): Promise<number> {
  const [from, below] = [keyAt(time), keyAt(time + 1)];
  const key = ((await lastKey(db, { from, below }))[0]?.key ?? from - 1) + 1;
  return key < below ? key : freeKey(db, time + 1);
}

function labelsOf({ workspace, room, kind, agents }: Item): string[] {
  return [workspace, placeLabel(room ?? workspace), kind, ...agents.filter((agent) => agent !== null)];
}
