import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { History, SearchX } from 'lucide-react';
import { useRef, useState } from 'react';
import { HARNESSES } from '../../src/protocol/harnesses.ts';
import { HistoryHarness, type NativeSession } from '../../src/protocol/history.ts';
import { visible } from '../../src/protocol/text.ts';
import { Button } from '../ui/button.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { CONTROL } from '../ui/field.tsx';
import { Fold } from '../ui/fold.tsx';
import { counted } from '../ui/format.ts';
import { SearchBox } from '../ui/search-box.tsx';
import { Loading } from '../ui/spinner.tsx';
import { Time } from '../ui/time.tsx';
import { IndexProgress } from './index-progress.tsx';
import { ConnectedDot, harnessOf, titleOf } from './session-marks.tsx';
import type { Source } from './source.ts';
import { Trouble } from './trouble.tsx';
import { useSettled } from './use-settled.ts';

const PAGE = 50;

export function SessionList({ source, connected }: { source: Source; connected?: (session: string) => boolean }) {
  const [typed, setTyped] = useState('');
  const [harness, setHarness] = useState<HistoryHarness>();
  const title = useSettled(typed) || undefined;
  const filter = `${harness} ${title}`;
  const [paging, setPaging] = useState({ filter, cursors: [] as string[] });
  const cursors = paging.filter === filter ? paging.cursors : [];
  const asked = { harness, title, before: cursors.at(-1), limit: PAGE };
  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: [...source.key, 'list', asked],
    queryFn: () => source.sessions(asked),
    placeholderData: keepPreviousData,
    refetchInterval: source.pollMs,
  });
  const list = useRef<HTMLUListElement>(null);
  function turnTo(next: string[]) {
    setPaging({ filter, cursors: next });
    // The button is about to be out of sight, and perhaps disabled.
    list.current?.focus({ preventScroll: true });
    list.current?.parentElement?.scrollIntoView();
  }

  if (error) return <Trouble error={error} retry={refetch} />;
  if (!data) return <Loading />;
  const { sessions, next, indexing, problems } = data;
  return (
    <div className="space-y-3">
      <div className="grid grid-cols-[minmax(0,1fr)_auto] gap-2">
        <SearchBox
          aria-label="Filter by title or folder"
          placeholder="Title or folder"
          value={typed}
          onChange={setTyped}
        />
        <select
          aria-label="Harness"
          value={harness ?? ''}
          onChange={({ target }) => setHarness(HistoryHarness.safeParse(target.value).data)}
          className={CONTROL}
        >
          <option value="">All harnesses</option>
          {HistoryHarness.options.map((id) => (
            <option key={id} value={id}>
              {HARNESSES[id].label}
            </option>
          ))}
        </select>
      </div>
      <IndexProgress indexing={indexing} />
      {problems.length > 0 && (
        <Fold title="Some history could not be read" gist={counted(problems.length, 'problem')}>
          <p className="text-xs/5 whitespace-pre-line text-muted wrap-anywhere">{visible(problems.join('\n'))}</p>
        </Fold>
      )}
      {sessions.length > 0 ? (
        <ul
          ref={list}
          tabIndex={-1}
          aria-label="Sessions"
          className="outline-none divide-y overflow-hidden rounded-lg border"
        >
          {sessions.map((session) => (
            <Row key={session.key} source={source} session={session} connected={connected?.(session.key)} />
          ))}
        </ul>
      ) : (
        !indexing && <None filtered={Boolean(harness || title)} />
      )}
      {(cursors.length > 0 || next) && (
        <div className="flex justify-between">
          <Button disabled={cursors.length === 0} onClick={() => turnTo(cursors.slice(0, -1))}>
            Newer
          </Button>
          <Button disabled={!next} busy={isPlaceholderData} onClick={() => next && turnTo([...cursors, next])}>
            Older
          </Button>
        </div>
      )}
    </div>
  );
}

function None({ filtered }: { filtered: boolean }) {
  return filtered ? (
    <EmptyState icon={SearchX} title="No session fits">
      Try fewer letters, or another harness.
    </EmptyState>
  ) : (
    <EmptyState icon={History} title="No sessions yet">
      Run Claude Code, Codex or OpenCode in a terminal on this computer, and the session shows here.
    </EmptyState>
  );
}

function Row({ source, session, connected }: { source: Source; session: NativeSession; connected?: boolean }) {
  const { key, folder, children, updatedAt } = session;
  const facts = [harnessOf(session), children > 0 && counted(children, 'sub-agent'), folder && visible(folder)];
  return (
    <li>
      <source.Link session={key} className="block px-3 py-2 text-[13px]/5 -outline-offset-2 hover:bg-hover">
        <span className="flex items-center gap-2">
          {connected && <ConnectedDot />}
          <span className="min-w-0 flex-1 truncate font-medium">{titleOf(session)}</span>
          <Time at={updatedAt} />
        </span>
        <span className="block truncate text-xs/5 text-muted">{facts.filter(Boolean).join(' · ')}</span>
      </source.Link>
    </li>
  );
}
