import { Check, ChevronRight, GitBranch, Minus, X } from 'lucide-react';
import { useState } from 'react';
import { visible } from '../../src/protocol/text.ts';
import { CallText } from '../ui/call-text.tsx';
import { counted } from '../ui/format.ts';
import { FoldRow, TREE } from '../ui/steps.tsx';
import type { Call } from './rows.ts';
import type { Source } from './source.ts';

const UNFOLDED_CALLS = 3;
const ICON = 'size-3.5 shrink-0';
const STATES = {
  done: <Check className={`${ICON} text-good`} />,
  failed: <X className={`${ICON} text-bad`} />,
  'no result': <Minus className={`${ICON} text-muted`} />,
};

/** A long run folds into one row, with only the calls that started a sub-agent, or were searched for, below it. */
export function Calls({ calls, marked, source }: { calls: Call[]; marked: string | undefined; source: Source }) {
  const [open, setOpen] = useState(false);
  const isMarked = ({ id, result }: Call) => marked !== undefined && (id === marked || result?.id === marked);
  const folds = calls.length > UNFOLDED_CALLS;
  const shown = folds && !open ? calls.filter((call) => call.result?.child || isMarked(call)) : calls;
  const tools = [...new Set(calls.flatMap(({ call }) => call?.tool ?? []))].join(', ');
  const failed = calls.filter(({ result }) => result?.failed).length;
  return (
    <ul aria-label="Calls" className={TREE}>
      {folds && (
        <FoldRow open={open} onToggle={() => setOpen(!open)} title={counted(calls.length, 'call')}>
          <span className="flex-1 truncate text-muted">{visible(tools)}</span>
          {failed > 0 && <span className="shrink-0 text-xs/5 text-muted">{failed} failed</span>}
        </FoldRow>
      )}
      {shown.map((call) => (
        <CallRow key={call.id} call={call} marked={isMarked(call)} source={source} />
      ))}
    </ul>
  );
}

function CallRow({ call: { call, result }, marked, source }: { call: Call; marked: boolean; source: Source }) {
  const [open, setOpen] = useState(marked);
  const ended = result?.failed ? 'failed' : 'done';
  const state = result ? ended : 'no result';
  return (
    <li aria-current={marked ? 'location' : undefined} className="divide-y">
      <div className={`flex items-center ${marked ? 'bg-accent-soft' : 'hover:bg-panel'}`}>
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 flex-1 items-center gap-2 px-3 py-1.5 text-left -outline-offset-2"
        >
          {STATES[state]}
          <span className="max-w-1/2 shrink-0 truncate font-medium">{visible(call?.tool ?? 'An earlier call')}</span>
          <span className="min-w-0 flex-1 truncate font-mono text-xs/5 text-muted">{visible(call?.title ?? '')}</span>
          <span className={state === 'failed' ? 'text-xs/5 text-muted' : 'sr-only'}>{state}</span>
          <ChevronRight className={`${ICON} text-muted ${open ? 'rotate-90' : ''}`} />
        </button>
        {result?.child && (
          <source.Link
            session={result.child}
            className="flex shrink-0 items-center gap-1 py-1.5 pr-3 text-xs/5 font-medium text-accent -outline-offset-2 hover:underline"
          >
            <GitBranch className={ICON} />
            Sub-agent
          </source.Link>
        )}
      </div>
      {open && call && <CallText name="Input" text={call.input} />}
      {open && result && <CallText name="Output" text={result.output} />}
    </li>
  );
}
