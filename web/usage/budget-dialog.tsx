import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Failure } from '../../src/protocol/failure.ts';
import { subjectText } from '../../src/protocol/spending.ts';
import type { Budget } from '../../src/protocol/usage.ts';
import type { Named } from '../../src/protocol/views.ts';
import { call } from '../hub/call.ts';
import { agentsQuery } from '../hub/queries.ts';
import { SaveDialog } from '../settings/save-dialog.tsx';
import { Field } from '../ui/field.tsx';

interface Props {
  /** The one to change, if it is not a new one. */
  budget?: Budget;
  people: Named[];
  onSaved: () => Promise<unknown>;
  onClose: () => void;
}

export function BudgetDialog({ budget, people, onSaved, onClose }: Props) {
  const agents = useQuery(agentsQuery).data ?? [];
  const subjects: Budget['subject'][] = [
    ...people.map(({ id, name }) => ({ kind: 'person' as const, id, name })),
    ...agents.map(({ id, name }) => ({ kind: 'agent' as const, id, name })),
  ];
  const [id, setId] = useState(budget?.subject.id ?? subjects[0]?.id);
  const [period, setPeriod] = useState(budget?.period ?? 'month');
  const [usd, setUsd] = useState(String(budget?.usd ?? ''));
  const [tokens, setTokens] = useState(String(budget?.tokens ?? ''));

  async function save() {
    if (!usd && !tokens) throw new Failure('invalid_request', 'Give a limit in dollars, in tokens, or in both.');
    const kind = subjects.find((one) => one.id === id)?.kind ?? 'agent';
    const limits = { usd: usd ? Number(usd) : null, tokens: tokens ? Number(tokens) : null };
    await call('PUT /budgets', { body: { [kind]: id, period, ...limits } });
    await onSaved();
  }

  const amount = { type: 'number', min: 0, placeholder: 'No limit' };
  return (
    <SaveDialog title={budget ? 'Change a budget' : 'Set a budget'} verb="Save" save={save} onClose={onClose}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="For">
          {(control) => (
            <select {...control} disabled={!!budget} value={id} onChange={({ target }) => setId(target.value)}>
              {subjects.map((subject) => (
                <option key={subject.id} value={subject.id}>
                  {subjectText(subject)}
                </option>
              ))}
            </select>
          )}
        </Field>
        <Field label="Per">
          {(control) => (
            <select
              {...control}
              disabled={!!budget}
              value={period}
              onChange={({ target }) => setPeriod(target.value === 'day' ? 'day' : 'month')}
            >
              <option value="day">Day (UTC)</option>
              <option value="month">Month (UTC)</option>
            </select>
          )}
        </Field>
        <Field label="Dollars" hint="Set tokens too for a harness that reports no cost.">
          {(control) => (
            <input {...control} {...amount} step="any" value={usd} onChange={({ target }) => setUsd(target.value)} />
          )}
        </Field>
        <Field label="Tokens" hint="Input and output together, cached ones too.">
          {(control) => (
            <input {...control} {...amount} value={tokens} onChange={({ target }) => setTokens(target.value)} />
          )}
        </Field>
      </div>
    </SaveDialog>
  );
}
