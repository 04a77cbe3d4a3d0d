import { Fragment, type ReactNode, useMemo } from 'react';
import type { Hunk } from '../../../src/protocol/hunks.ts';
import { clip, visible } from '../../../src/protocol/text.ts';
import { batchesOf, Near } from '../near.tsx';
import { type DiffRow, rowsOf } from './rows.ts';

export interface DiffProps {
  /** What is compared with what. */
  label: string;
  hunks: Hunk[];
  /** Shown under a line, such as its comments. */
  below?: (row: DiffRow) => ReactNode;
}

interface RowsProps extends Pick<DiffProps, 'below'> {
  rows: DiffRow[];
  /** Makes a button of each line's number. */
  onComment?: (row: DiffRow) => void;
}

const BATCH_ROWS = 200;
export const ROW_PX = 20;
/** A minified file is one line, and wrapping all of it would stall the page. */
const LINE_CHARS = 10_000;

const LOOKS = {
  hunk: { sign: '', tone: 'bg-panel text-muted' },
  note: { sign: '', tone: 'text-muted italic' },
  same: { sign: '', tone: '' },
  added: { sign: '+', tone: 'bg-good/12' },
  removed: { sign: '−', tone: 'bg-bad/12' },
};

export function DiffLines({ label, hunks, below }: DiffProps) {
  const rows = useMemo(() => rowsOf(hunks), [hunks]);
  const count = (kind: DiffRow['kind']) => rows.filter((row) => row.kind === kind).length.toLocaleString('en');
  return (
    <section aria-label={label} className="overflow-clip rounded-lg border">
      <p className="flex gap-2 border-b px-3 py-1.5 text-xs">
        <span className="min-w-0 flex-1 text-muted wrap-anywhere">{label}</span>
        <span className="text-good">+{count('added')}</span>
        <span className="text-bad">−{count('removed')}</span>
      </p>
      {rows.length === 0 && <p className="p-3 text-[13px] text-muted">The text is the same.</p>}
      <DiffRows rows={rows} below={below} />
    </section>
  );
}

export function DiffRows({ rows, below, onComment }: RowsProps) {
  return batchesOf(rows, BATCH_ROWS).map((batch, index) => (
    <Near key={index} height={batch.length * ROW_PX} already={index === 0}>
      {() => (
        <div style={{ contentVisibility: 'auto', containIntrinsicHeight: `auto ${batch.length * ROW_PX}px` }}>
          {batch.map((row, line) => (
            <Fragment key={line}>
              <Line row={row} onComment={onComment} />
              {below?.(row)}
            </Fragment>
          ))}
        </div>
      )}
    </Near>
  ));
}

function Line({ row, onComment }: { row: DiffRow } & Pick<RowsProps, 'onComment'>) {
  const { kind, text, before, after } = row;
  const { sign, tone } = LOOKS[kind];
  // Drawn by the style sheet, so that they are neither copied nor a second name for the button.
  const number = 'w-11 shrink-0 text-right text-muted before:content-[attr(data-number)]';
  const gutter = (
    <>
      <span className={`${number} max-sm:hidden`} data-number={before} />
      <span className={`${number} max-sm:hidden`} data-number={after} />
      <span className={`${number} sm:hidden`} data-number={after ?? before} />
      <span className="w-5 shrink-0 text-center select-none">{sign}</span>
    </>
  );
  return (
    <div data-kind={kind} className={`flex font-mono text-xs/5 ${tone}`}>
      {onComment && (after ?? before) ? (
        <button
          type="button"
          aria-label={`Comment on ${kind === 'removed' ? 'removed line' : 'line'} ${after ?? before}`}
          onClick={() => onComment(row)}
          className="flex shrink-0 items-start -outline-offset-2 hover:bg-accent/20"
        >
          {gutter}
        </button>
      ) : (
        gutter
      )}
      <span className="min-w-0 flex-1 pr-2 whitespace-pre-wrap wrap-anywhere [tab-size:4]">
        {visible(clip(text.replace(/\r$/, ''), LINE_CHARS))}
        {sign && text.endsWith('\r') && <span className="text-muted select-none">␍</span>}
      </span>
    </div>
  );
}
