import { sql } from 'kysely';
import { DAY_MS } from '../../protocol/days.ts';
import type { Usage } from '../../protocol/events.ts';
import type { Spending } from '../../protocol/usage.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import { NO_TOKENS } from './tokens.ts';

/** The `whose` of the rows that sum up all requesters. */
export const EVERYONE = '';
export const NOTHING: Spending = { turns: 0, ...NO_TOKENS, costUsd: 0, unpricedTurns: 0 };

/** Far above any real turn. A device that reports more cannot make the sums overflow. */
const MOST = 1e10;
const AMOUNTS = [
  'turns',
  'unpricedTurns',
  'unpricedTokens',
  'inputTokens',
  'cachedTokens',
  'outputTokens',
  'costUsd',
] as const;

type Amounts = Record<(typeof AMOUNTS)[number], number>;
type Spender = Pick<Row<'turns'>, 'workspace' | 'requester' | 'agent' | 'device'>;

export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

const upsert = prepared((db, given: Spender & Amounts & { day: number }) => {
  const { workspace, day, requester, agent, device } = given;
  const amounts = amountsBy((name) => given[name]);
  const facets = [
    { facet: 'person', subject: requester },
    { facet: 'agent', subject: agent },
    { facet: 'device', subject: device },
  ] as const;
  const rows = [EVERYONE, requester].flatMap((whose) =>
    facets.map((facet) => ({ workspace, whose, day, ...facet, ...amounts })),
  );
  return db
    .insertInto('spending')
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .columns(['workspace', 'whose', 'day', 'facet', 'subject'])
        .doUpdateSet(amountsBy((name) => sql<number>`${sql.ref(`spending.${name}`)} + ${sql.ref(`excluded.${name}`)}`)),
    );
});

/** Adds to today's sums: a turn, or with `turns` 0, more tokens of one that has been added. */
export async function addToSums(db: Db, spender: Spender, turns: 0 | 1, usage: Usage): Promise<void> {
  const uncached = Math.max(0, usage.inputTokens - usage.cachedTokens) + usage.outputTokens;
  const [unpricedTurns, unpricedTokens] = usage.costUsd === null ? [turns, uncached] : [0, 0];
  const given = { ...usage, turns, unpricedTurns, unpricedTokens };
  await upsert(db, { ...spender, day: dayOf(Date.now()), ...amountsBy((name) => Math.min(given[name] ?? 0, MOST)) });
}

/** For the `select` of a query on `spending`, whose rows `spendingOf` reads. */
export const SUMS = AMOUNTS.map((name) => sql<number | null>`sum(${sql.ref(`spending.${name}`)})`.as(name));

export function spendingOf(row: Record<keyof Amounts, number | null>): Spending {
  // PostgreSQL gives a sum of integers as text.
  const { unpricedTokens: _, ...sums } = amountsBy((name) => Number(row[name]));
  const unpriced = sums.turns > 0 && sums.unpricedTurns === sums.turns;
  return { ...sums, costUsd: unpriced ? null : Number(sums.costUsd.toFixed(8)) };
}

function amountsBy<T>(value: (name: keyof Amounts) => T): Record<keyof Amounts, T> {
  return Object.fromEntries(AMOUNTS.map((name) => [name, value(name)])) as Record<keyof Amounts, T>;
}
