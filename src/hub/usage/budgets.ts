import { sql } from 'kysely';
import { DAY_MS } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { ASSUMED_USD_PER_MILLION, limitText, resetText, subjectText, tokensOf } from '../../protocol/spending.ts';
import type { Budget } from '../../protocol/usage.ts';
import { only, prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import { adminsOf } from '../people/admins.ts';
import { dayOf, EVERYONE, SUMS, spendingOf } from './sums.ts';

export type Payers = Pick<Row<'turns'>, 'workspace' | 'requester' | 'agent'>;

const budgetsOver = prepared((db, { workspace, requester, agent }: Payers) =>
  db.selectFrom('budgets').selectAll().where('workspace', '=', workspace).where('subject', 'in', [requester, agent]),
);

const MONTH = Array.from({ length: 31 }, (_, index) => index);

const spentSince = prepared((db, { workspace, kind, subject, day }: Row<'budgets'> & { day: number }) =>
  db
    .selectFrom('spending')
    .select(SUMS)
    .select([
      db.selectFrom('people').select('name').where('id', '=', subject).as('person'),
      db.selectFrom('agents').select('name').where('id', '=', subject).as('agent'),
    ])
    .where('workspace', '=', workspace)
    .where('whose', '=', EVERYONE)
    // Day by day, since a range would read what everyone else has spent too.
    .where(
      'day',
      'in',
      MONTH.map((later) => sql<number>`cast(${day} as integer) + ${sql.lit(later)}`),
    )
    .where('facet', '=', kind)
    .where('subject', '=', subject),
);

export async function budgetView(db: Db, row: Row<'budgets'>): Promise<Budget> {
  const { id, kind, period, usd, tokens } = row;
  const [start, resetsAt] = currentPeriod(period);
  const sums = only(await spentSince(db, { ...row, day: dayOf(start) }));
  const spent = spendingOf(sums);
  // With no limit in tokens, nothing else would stop a harness that reports no cost.
  const assumedUsd = tokens === null ? (Number(sums.unpricedTokens) * ASSUMED_USD_PER_MILLION) / 1e6 : 0;
  const usedUp = (spent.costUsd ?? 0) + assumedUsd >= (usd ?? Infinity) || tokensOf(spent) >= (tokens ?? Infinity);
  return {
    id,
    subject: { kind, id: row.subject, name: sums[kind] ?? '' },
    period,
    usd,
    tokens,
    spent,
    assumedUsd,
    usedUp,
    resetsAt,
  };
}

/** The budgets of a requester and an agent that are used up. The one that resets last comes first. */
export async function usedUpFor(db: Db, payers: Payers): Promise<Budget[]> {
  const budgets: Budget[] = [];
  for (const row of await budgetsOver(db, payers)) budgets.push(await budgetView(db, row));
  return budgets.filter(({ usedUp }) => usedUp).sort((a, b) => b.resetsAt - a.resetsAt);
}

export async function refuseOverBudget(db: Db, payers: Payers): Promise<void> {
  const [budget] = await usedUpFor(db, payers);
  if (budget) throw new Failure('over_budget', await reasonOf(db, payers.workspace, budget));
}

/** A whole room may read it, so it tells the limit and not what a person has spent. */
export async function reasonOf(db: Db, workspace: string, budget: Budget): Promise<string> {
  const usedUp = `The budget of ${subjectText(budget.subject)}, ${limitText(budget)}, is used up.`;
  const mend = `An admin (${await adminsOf(db, workspace)}) can raise it on the Usage page, or with \`gangway budget set\`.`;
  return `${usedUp} It resets on ${resetText(budget.resetsAt)}. ${mend}`;
}

function currentPeriod(period: Budget['period']): [start: number, end: number] {
  const now = new Date();
  const [year, month, today] = [now.getUTCFullYear(), now.getUTCMonth(), dayOf(now.getTime()) * DAY_MS];
  return period === 'day' ? [today, today + DAY_MS] : [Date.UTC(year, month), Date.UTC(year, month + 1)];
}
