import { useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { ASSUMED_NOTE, limitText, resetText, spentText, subjectText, tokensOf } from '../../src/protocol/spending.ts';
import type { Budget } from '../../src/protocol/usage.ts';
import { call } from '../hub/call.ts';
import { budgetsQuery } from '../hub/queries.ts';
import { useIsAdmin } from '../hub/use-is-admin.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { ConfirmDialog } from '../ui/confirm-dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Bar } from './bar.tsx';
import { BudgetDialog } from './budget-dialog.tsx';

type Open = { to: 'set'; budget?: Budget } | { to: 'remove'; budget: Budget };

export function Budgets() {
  const query = useQuery(budgetsQuery);
  const admin = useIsAdmin();
  const [open, setOpen] = useState<Open | null>(null);
  const close = () => setOpen(null);
  return (
    <Loaded query={query}>
      {({ budgets, people }) => (
        <>
          <ul className="divide-y rounded-lg border text-[13px]">
            {budgets.length === 0 && <li className="p-3 text-muted">No budgets.</li>}
            {budgets.map((budget) => (
              <BudgetRow key={budget.id} budget={budget} onOpen={admin ? setOpen : undefined} />
            ))}
          </ul>
          {admin && (
            <Button icon={Plus} onClick={() => setOpen({ to: 'set' })}>
              Set a budget
            </Button>
          )}
          {open?.to === 'set' && (
            <BudgetDialog budget={open.budget} people={people} onSaved={() => query.refetch()} onClose={close} />
          )}
          {open?.to === 'remove' && (
            <ConfirmDialog
              title={`Remove the budget of ${subjectText(open.budget.subject)}?`}
              consequence={`The limit of ${limitText(open.budget)} ends at once.`}
              verb="Remove"
              act={() => call('DELETE /budgets/:id', { id: open.budget.id }).then(() => query.refetch())}
              onClose={close}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

function BudgetRow({ budget, onOpen }: { budget: Budget; onOpen?: (open: Open) => void }) {
  const { usd, tokens, spent, assumedUsd, usedUp, period, resetsAt } = budget;
  const name = subjectText(budget.subject);
  const which = `the ${period === 'day' ? 'daily' : 'monthly'} budget of ${name}`;
  const share = Math.max(
    ((spent.costUsd ?? 0) + assumedUsd) / (usd || Infinity),
    tokensOf(spent) / (tokens || Infinity),
  );
  return (
    <li className="space-y-1.5 p-3">
      <div className="flex items-center gap-1">
        <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 wrap-anywhere">
          <span className="font-medium">{name}</span>
          <span className="text-muted">{limitText(budget)}</span>
          {usedUp && <Badge tone="warn">Used up</Badge>}
        </p>
        {onOpen && (
          <>
            <IconButton icon={Pencil} label={`Change ${which}`} onClick={() => onOpen({ to: 'set', budget })} />
            <IconButton icon={Trash2} label={`Remove ${which}`} onClick={() => onOpen({ to: 'remove', budget })} />
          </>
        )}
      </div>
      <Bar share={usedUp ? 1 : share} warn={usedUp} />
      <p className="flex flex-wrap justify-between gap-x-3 text-xs text-muted">
        <span>So far: {spentText(budget)}</span>
        <span>Resets {resetText(resetsAt)}</span>
      </p>
      {tokens === null && spent.unpricedTurns > 0 && <p className="text-xs text-warn">{ASSUMED_NOTE}</p>}
    </li>
  );
}
