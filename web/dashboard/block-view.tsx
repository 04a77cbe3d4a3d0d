import { Ban, Check, ChevronRight, Minus, X } from 'lucide-react';
import { memo, useState } from 'react';
import { visible } from '../../src/protocol/text.ts';
import { CallText } from '../ui/call-text.tsx';
import { Callout } from '../ui/callout.tsx';
import { formatCost, formatTokens } from '../ui/format.ts';
import { Markdown } from '../ui/markdown/markdown.tsx';
import { Scrollable } from '../ui/scrollable.tsx';
import { Spinner } from '../ui/spinner.tsx';
import type { Block, CallBlock } from './blocks.ts';

const PROSE = 'whitespace-pre-wrap wrap-anywhere';
const ICON = 'size-3.5 shrink-0';
const STATES = {
  running: <Spinner className="text-accent" />,
  done: <Check className={`${ICON} text-good`} />,
  failed: <X className={`${ICON} text-bad`} />,
  denied: <Ban className={`${ICON} text-warn`} />,
  unknown: <Minus className={`${ICON} text-muted`} />,
};

export const BlockView = memo(({ block, running }: { block: Block; running: boolean }) => {
  switch (block.type) {
    case 'prompt':
      return (
        <Scrollable className="max-h-60 border-l-2 border-accent pl-3">
          <p className="text-xs font-medium text-muted">{visible(block.requester)}</p>
          <p className={PROSE}>{visible(block.text)}</p>
        </Scrollable>
      );
    case 'text':
      return block.text.trim() && <Markdown text={block.text} growing={running} />;
    case 'notice':
      return <p className={`${PROSE} text-xs text-muted`}>{visible(block.text)}</p>;
    case 'call':
      return <Call call={block} running={running} />;
    case 'ask': {
      const heading = `${block.kind === 'approval' ? 'Approval' : 'Question'}, ${block.outcome ?? 'not answered yet'}`;
      return <Callout tone={block.outcome ? 'info' : 'warn'} text={`${heading}\n${block.text}`} />;
    }
    case 'end': {
      const { status, reason, usage } = block;
      const used = usage && [
        `${formatTokens(usage.inputTokens)} tokens in, ${formatTokens(usage.outputTokens)} out`,
        ...(usage.costUsd === null ? [] : [formatCost(usage.costUsd)]),
      ];
      return (
        <>
          {reason && <Callout tone={status === 'failed' ? 'bad' : 'info'} text={reason} />}
          <p className="text-xs text-muted">{[`Ended: ${status}`, ...(used ?? [])].join(' · ')}</p>
        </>
      );
    }
  }
});

function Call({ call: { tool, title, state, input, result }, running }: { call: CallBlock; running: boolean }) {
  const [open, setOpen] = useState(false);
  const shown = !state || (state === 'running' && !running) ? 'unknown' : state;
  return (
    <div className="divide-y overflow-hidden rounded-lg border text-[13px]/5">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex w-full items-center gap-2 px-3 py-1.5 text-left -outline-offset-2 hover:bg-panel"
      >
        {STATES[shown]}
        <span className="max-w-1/2 shrink-0 truncate font-medium">{visible(tool)}</span>
        <span className="min-w-0 flex-1 truncate font-mono text-xs/5 text-muted">{visible(title ?? '')}</span>
        <span className={shown === 'failed' || shown === 'denied' ? 'text-xs/5 text-muted' : 'sr-only'}>{shown}</span>
        <ChevronRight className={`${ICON} text-muted ${open ? 'rotate-90' : ''}`} />
      </button>
      {open && <CallText name="Input" text={input} />}
      {open && <CallText name="Result" text={result} />}
    </div>
  );
}
