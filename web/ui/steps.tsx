import { Ban, Check, ChevronRight, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { visible } from '../../src/protocol/text.ts';
import { FoldButton } from './fold-button.tsx';
import { counted } from './format.ts';
import type { StepNode } from './sections-of-reply.ts';
import { Spinner } from './spinner.tsx';

const UNFOLDED_STEPS = 3;
const ROWS_AT_ONCE = 100;
export const TREE = 'divide-y overflow-hidden rounded-lg border text-[13px]/5';
export const BRANCH = 'mb-1 ml-4.5 border-l';
const ROW = 'flex w-full min-w-0 items-start gap-2 px-3 py-1.5 text-left -outline-offset-2';
const ICON = 'mt-[3px] size-3.5 shrink-0';

const STATES = {
  running: <Spinner className={`${ICON} text-accent`} />,
  done: <Check className={`${ICON} text-good`} />,
  failed: <X className={`${ICON} text-bad`} />,
  denied: <Ban className={`${ICON} text-warn`} />,
};

/** A long run folds into one row, with only what is running below it. */
export function Steps({ nodes }: { nodes: StepNode[] }) {
  const [open, setOpen] = useState(false);
  const folds = nodes.length > UNFOLDED_STEPS;
  const shown = folds && !open ? nodes.filter(({ step }) => step.state === 'running') : nodes;
  const tools = [...new Set(nodes.map(({ step }) => nameOf(step.tool)))].join(', ');
  const unfinished = nodes.filter(({ step }) => step.state === 'failed' || step.state === 'denied').length;
  return (
    <ul aria-label="Steps" className={TREE}>
      {folds && (
        <FoldRow open={open} onToggle={() => setOpen(!open)} title={counted(nodes.length, 'step')}>
          <span className="flex-1 truncate text-muted">{visible(tools)}</span>
          {unfinished > 0 && <span className="shrink-0 text-xs/5 text-muted">{unfinished} failed or denied</span>}
        </FoldRow>
      )}
      <StepRows nodes={shown} />
    </ul>
  );
}

export function FoldRow(props: { open: boolean; onToggle: () => void; title: string; children?: ReactNode }) {
  const { open, onToggle, title, children } = props;
  return (
    <li>
      <FoldButton open={open} markClass="mt-[3px]" onClick={onToggle} className={`${ROW} hover:bg-panel`}>
        <span className="shrink-0 font-medium">{title}</span>
        {children}
      </FoldButton>
    </li>
  );
}

export function StepRows({ nodes }: { nodes: StepNode[] }) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const rest = nodes.length - count;
  return (
    <>
      {nodes.slice(0, count).map((node) => (
        <Step key={node.step.id} node={node} />
      ))}
      {rest > 0 && (
        <li>
          <button type="button" onClick={() => setCount(count * 2)} className={`${ROW} text-muted hover:bg-panel`}>
            Show {counted(Math.min(rest, count), 'more step')}
          </button>
        </li>
      )}
    </>
  );
}

function Step({ node: { step, children } }: { node: StepNode }) {
  const [open, setOpen] = useState(false);
  const quiet = step.state === 'running' || step.state === 'done';
  return (
    <li>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)} className={`${ROW} hover:bg-panel`}>
        {STATES[step.state]}
        <span className="max-w-1/2 shrink-0 truncate font-medium">{visible(nameOf(step.tool))}</span>
        <span className={`min-w-0 flex-1 font-mono text-xs/5 text-muted ${open ? 'wrap-anywhere' : 'truncate'}`}>
          {visible(step.title)}
        </span>
        <span className={quiet ? 'sr-only' : 'shrink-0 text-xs/5 text-muted'}>{step.state}</span>
        {children.length > 0 && (
          <span className="flex shrink-0 gap-1 text-xs/5 text-muted">
            {counted(children.length, 'step')}
            <ChevronRight className={`${ICON} ${open ? 'rotate-90' : ''}`} />
          </span>
        )}
      </button>
      {open && children.length > 0 && (
        <ul className={BRANCH}>
          <StepRows nodes={children} />
        </ul>
      )}
    </li>
  );
}

/** An MCP call goes by its server, since its title is the tool's own name. */
function nameOf(tool: string): string {
  return /^mcp__(.+?)__./.exec(tool)?.[1] ?? tool;
}
