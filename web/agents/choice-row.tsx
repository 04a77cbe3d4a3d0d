import { type ReactNode, useState } from 'react';
import { factsOf } from '../../src/protocol/harnesses.ts';
import type { Choice } from '../../src/protocol/lanes.ts';
import { CONTROL, VERBATIM } from '../ui/field.tsx';
import type { Offer } from './offers.ts';

/** No model has this name. */
const TYPED = '?';

interface Props {
  label: string;
  choice: Choice;
  offers: Offer[];
  onChange: (choice: Choice) => void;
  children: ReactNode;
}

/** One list of models under their harnesses, so that choosing a model picks the harness. */
export function ChoiceRow({ label, choice: { harness, model }, offers, onChange, children }: Props) {
  const [typing, setTyping] = useState(false);
  const offer = offers.find((each) => each.harness === harness);
  const listed = offer?.models.some(({ id }) => id === model);
  const typed = offer && (typing || !listed);
  const value = `${harness} ${typed ? TYPED : (model ?? '')}`;

  function choose(chosen: string) {
    const [, harness = '', model = ''] = /^(\S+) (.*)$/.exec(chosen) ?? [];
    setTyping(model === TYPED);
    onChange({ harness, model: model === TYPED ? null : model || null });
  }

  return (
    <li className="flex items-start gap-1">
      <div className="min-w-0 flex-1 space-y-1.5">
        <select
          aria-label={label}
          className={`${CONTROL} truncate`}
          value={value}
          onChange={({ target }) => choose(target.value)}
        >
          {!offer && (
            <option value={value}>
              {factsOf(harness).label}: {model ?? 'default model'}
            </option>
          )}
          {offers.map((each) => (
            <optgroup key={each.harness} label={each.label}>
              {[...each.models, { id: TYPED, label: 'another model…' }].map(({ id, label }) => (
                <option key={id} value={`${each.harness} ${id ?? ''}`}>
                  {each.label}: {label}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
        {!offer && <p className="text-xs text-warn">{factsOf(harness).label} is not online on its devices now.</p>}
        {typed && (
          <input
            {...VERBATIM}
            aria-label={`${label}, by name`}
            className={CONTROL}
            placeholder="The model’s name"
            value={model ?? ''}
            onFocus={() => setTyping(true)}
            onChange={({ target }) => onChange({ harness, model: target.value.trim() || null })}
          />
        )}
      </div>
      <div className="flex min-h-9 items-center empty:hidden">{children}</div>
    </li>
  );
}
