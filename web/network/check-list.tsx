import { CircleCheck, CircleX } from 'lucide-react';
import type { Check } from '../../src/protocol/checks.ts';
import { ErrorNote } from '../ui/callout.tsx';
import { WithCommands } from '../ui/command.tsx';

/** The outcome of a connection check. Shows nothing before one is run. */
export function CheckList({ checks, error }: { checks?: Check[]; error: unknown }) {
  return (
    <div aria-live="polite" className="mt-2 empty:mt-0">
      <ErrorNote error={error} />
      {checks && (
        <ol aria-label="Steps" className="rounded-md border bg-panel px-3 py-1.5 text-[13px]/6">
          {checks.map(({ name, ok, detail }) => {
            const Icon = ok ? CircleCheck : CircleX;
            return (
              <li key={name + detail} className="flex gap-2">
                <Icon
                  role="img"
                  aria-label={ok ? 'Passed' : 'Failed'}
                  className={`mt-1 size-4 shrink-0 ${ok ? 'text-good' : 'text-bad'}`}
                />
                <span className="w-16 shrink-0 font-medium sm:w-28">{name}</span>
                <span className={`min-w-0 wrap-anywhere ${ok ? 'text-muted' : ''}`}>
                  <WithCommands text={detail} />
                </span>
              </li>
            );
          })}
        </ol>
      )}
    </div>
  );
}
