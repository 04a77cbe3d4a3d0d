import { Kysely, sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sqliteDialect } from '../src/hub/db/sqlite.ts';
import type { Db } from '../src/hub/db/tables.ts';
import { type Company, type Tx, transact } from '../src/hub/db/transact.ts';
import type { Hub } from '../src/hub/hub.ts';

async function notebook() {
  const db: Db = new Kysely({ dialect: sqliteDialect(':memory:') });
  onTestFinished(() => db.destroy());
  await sql`create table notes (name text primary key, needs text references notes deferrable initially deferred)`.execute(
    db,
  );
  const story: string[] = [];
  const write = (name: string, company: Company, more?: (tx: Tx) => Promise<unknown>) =>
    transact(
      { db, log: { error: () => story.push('logged') } } as unknown as Hub,
      async (tx) => {
        story.push(`work ${name}`);
        tx.after(() => story.push(`after ${name}`));
        tx.otherwise(() => story.push(`undo ${name}`));
        await sql`insert into notes (name) values (${name})`.execute(tx.db);
        await more?.(tx);
      },
      company,
    ).then(
      () => 'stored',
      (error: Error) => error.message,
    );
  const names = async () =>
    (await sql<{ name: string }>`select name from notes order by name`.execute(db)).rows.map(({ name }) => name).join();
  return { story, write, names };
}

/** Without it, a slow machine would end a group early. */
function stopTheClock(): void {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
}

test('a refused write spoils none that share its commit, and one that runs alone sees their effects', async () => {
  stopTheClock();
  const { story, write, names } = await notebook();
  const refuse = () => Promise.reject(new Error('refused'));
  const writes = [
    write('a', 'shared'),
    write('b', 'shared', refuse),
    write('c', 'shared'),
    write('d', 'alone'),
    write('e', 'shared'),
  ];
  expect(await Promise.all(writes)).toEqual(['stored', 'refused', 'stored', 'stored', 'stored']);
  expect(story.join()).toBe('work a,work b,work c,after a,undo b,after c,work d,after d,work e,after e');
  expect(await names()).toBe('a,c,d,e');
});

test('a write that is stored is answered as stored and has its other effects, though one throws', async () => {
  const { story, write } = await notebook();
  const answer = await write('a', 'shared', async (tx) => {
    tx.after(() => JSON.parse('broken'));
    tx.after(() => story.push('sent'));
  });
  expect([answer, story.join()]).toEqual(['stored', 'work a,after a,logged,sent']);
});

test.each([
  ['fails', sql`update notes set needs = 'nothing'`, /FOREIGN KEY/],
  ['is undone midway', sql`insert or rollback into notes (name) values ('a')`, /UNIQUE/],
])('nobody is told of a write whose shared commit %s', async (_, spoiler, cause) => {
  stopTheClock();
  const { story, write, names } = await notebook();
  const answers = await Promise.all([write('a', 'shared'), write('b', 'shared', ({ db }) => spoiler.execute(db))]);
  for (const answer of answers) expect(answer).toMatch(cause);
  expect(await write('c', 'shared')).toBe('stored');
  expect(story.join()).toBe('work a,work b,undo a,undo b,work c,after c');
  expect(await names()).toBe('c');
});
