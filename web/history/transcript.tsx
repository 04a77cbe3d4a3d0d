import { ArrowDown } from 'lucide-react';
import { useMemo } from 'react';
import { visible } from '../../src/protocol/text.ts';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Fold } from '../ui/fold.tsx';
import { counted } from '../ui/format.ts';
import { Scrollable } from '../ui/scrollable.tsx';
import { Loading } from '../ui/spinner.tsx';
import { Bubble } from './bubble.tsx';
import { Calls } from './calls.tsx';
import { FamilyTree, topOf } from './family-tree.tsx';
import { rowsOf } from './rows.ts';
import { harnessOf } from './session-marks.tsx';
import type { Source } from './source.ts';
import { itemsOf, type Stretch } from './stretch.ts';
import { Trouble } from './trouble.tsx';
import { usePlace } from './use-place.ts';
import type { Reading } from './use-reading.ts';

const COLUMN = 'mx-auto w-full max-w-3xl px-4';

interface Props {
  source: Source;
  reading: Reading;
  /** The item that a link has led to. */
  marked: string | undefined;
}

/** Fills a column of fixed height. */
export function Transcript(props: Props) {
  const { stretch, error, retry } = props.reading;
  return (
    <>
      {stretch && <Facts stretch={stretch} source={props.source} />}
      {Boolean(error) && (
        <div className={`${COLUMN} py-3`}>
          <Trouble error={error} retry={retry} />
        </div>
      )}
      {stretch ? <Rows stretch={stretch} {...props} /> : !error && <Loading />}
    </>
  );
}

function Facts({ stretch, source }: { stretch: Stretch; source: Source }) {
  const { session, family, resume } = stretch;
  const facts = [harnessOf(session), session.parent && 'sub-agent', session.folder && visible(session.folder)];
  return (
    <div className="shrink-0 border-b bg-panel">
      <div className={`${COLUMN} py-1.5`}>
        <div className="flex min-h-7 items-center gap-x-4 text-xs text-muted max-sm:flex-wrap">
          <p className="min-w-0 truncate max-sm:w-full sm:flex-1">{facts.filter(Boolean).join(' · ')}</p>
          {resume && (
            <p className="flex min-w-0 items-center sm:max-w-3/5">
              <code title={visible(resume)} className="truncate">
                {visible(resume)}
              </code>
              <CopyButton text={resume} label="Copy the command that resumes it" className="[&>svg]:size-3.5" />
            </p>
          )}
        </div>
        {family.length > 1 && (
          <Fold title={counted(family.length - 1, 'sub-agent')} className="*:[div]:pt-1">
            <nav aria-label="Sub-agents" className="max-h-[30dvh] overflow-y-auto">
              <FamilyTree family={family} sessions={[topOf(stretch)]} current={session.key} source={source} />
            </nav>
          </Fold>
        )}
      </div>
    </div>
  );
}

function Rows({ stretch, source, reading, marked }: Props & { stretch: Stretch }) {
  const { session, parts, more } = stretch;
  const rows = useMemo(() => rowsOf(itemsOf(parts)), [parts]);
  const { scroller, away, toEnd } = usePlace(stretch, reading);
  const asker = session.parent ? 'Parent agent' : 'You';
  const earlier = parts[0]?.before;
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <Scrollable role="region" aria-label="Transcript" className="flex-1 [overflow-anchor:none]" {...scroller}>
        <div className={`${COLUMN} space-y-3 py-5`}>
          {earlier && (
            <Button tone="quiet" className="w-full" onClick={() => reading.move('earlier')}>
              Show earlier
            </Button>
          )}
          {rows.length === 0 && !earlier && !more && <p className="text-center text-muted">Nothing was said yet.</p>}
          {rows.map((row) => (
            <div key={row.id} data-row>
              {row.type === 'calls' ? (
                <Calls calls={row.calls} marked={marked} source={source} />
              ) : (
                <Bubble
                  item={row}
                  author={row.type === 'user' ? asker : harnessOf(session)}
                  marked={row.id === marked}
                />
              )}
            </div>
          ))}
          {more && (
            <Button tone="quiet" className="w-full" onClick={() => reading.move('later')}>
              Show later
            </Button>
          )}
        </div>
      </Scrollable>
      {away && (
        <Button icon={ArrowDown} className="absolute right-4 bottom-3 shadow-sm" onClick={toEnd}>
          To the end
        </Button>
      )}
    </div>
  );
}
