import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { useState } from 'react';
import type { HistoryHit } from '../../src/protocol/history.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { IndexProgress } from '../history/index-progress.tsx';
import { SessionList } from '../history/session-list.tsx';
import { harnessOf, titleOf } from '../history/session-marks.tsx';
import { type Source, type Spot, spotIn } from '../history/source.ts';
import { Transcript } from '../history/transcript.tsx';
import { useReading } from '../history/use-reading.ts';
import { useSettled } from '../history/use-settled.ts';
import { Marked } from '../search/marked.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { SearchBox } from '../ui/search-box.tsx';
import { Time } from '../ui/time.tsx';
import { call } from './call.ts';

const POLL_MS = 1_000;

const SOURCE: Source = {
  key: ['history'],
  sessions: (query) => call('GET /sessions', query),
  page: (query) => call('GET /session', query),
  Link: ({ session, ...props }) => <a href={`#/sessions/${session}`} {...props} />,
  pollMs: POLL_MS,
};

/** `hash` is #/sessions, or #/sessions/KEY with a hit's query. */
export function SessionsPart({ hash }: { hash: string }) {
  const [typed, setTyped] = useState('');
  const q = useSettled(typed);
  const [, session, query = ''] = /^#\/sessions\/([^?]+)(\?.*)?$/.exec(hash) ?? [];
  if (session) return <Session key={hash} session={session.replace(/%3A/i, ':')} spot={spotIn(query)} />;
  return (
    <main className="relative min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto max-w-3xl space-y-3 px-4 py-6">
        <SearchBox
          aria-label="Search all that was said"
          placeholder="Search all that was said"
          value={typed}
          onChange={setTyped}
        />
        {q ? <Hits q={q} /> : <SessionList source={SOURCE} />}
      </div>
    </main>
  );
}

function Session({ session, spot }: { session: string; spot: Spot }) {
  const reading = useReading(SOURCE, session, spot.around);
  return (
    <main className="flex min-h-0 flex-1 flex-col">
      <h2 className="mx-auto w-full max-w-3xl shrink-0 truncate px-4 py-2.5 font-semibold">
        {reading.stretch ? titleOf(reading.stretch.session) : 'Session'}
      </h2>
      <Transcript source={SOURCE} reading={reading} marked={spot.item} />
    </main>
  );
}

function Hits({ q }: { q: string }) {
  const query = useQuery({
    queryKey: ['history', 'search', q],
    queryFn: () => call('GET /search', { q, limit: LIMITS.pageItems }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.indexing ? POLL_MS : false),
  });
  return (
    <Loaded query={query}>
      {({ hits, more, indexing }) => (
        <>
          <IndexProgress indexing={indexing} />
          {hits.length > 0 ? (
            <ul aria-label="Hits" className="divide-y overflow-hidden rounded-lg border">
              {hits.map((hit) => (
                <HitRow key={`${hit.session.key} ${hit.item}`} hit={hit} />
              ))}
            </ul>
          ) : (
            <EmptyState icon={SearchX} title="Nothing was found">
              Try fewer words, or end a word with * to find all that begin with it.
            </EmptyState>
          )}
          {more && <p className="text-xs text-muted">These are the newest hits. Add a word to find older ones.</p>}
        </>
      )}
    </Loaded>
  );
}

function HitRow({ hit: { session, cursor, item, snippet, at } }: { hit: HistoryHit }) {
  return (
    <li>
      <a
        href={`#/sessions/${session.key}?${new URLSearchParams({ around: cursor, item })}`}
        className="block space-y-0.5 px-3 py-2.5 text-[13px]/5 -outline-offset-2 hover:bg-hover"
      >
        <span className="flex items-baseline gap-2">
          <span className="min-w-0 flex-1 truncate font-medium">{titleOf(session)}</span>
          <span className="shrink-0 text-xs text-muted">{harnessOf(session)}</span>
          <Time at={at} />
        </span>
        <span className="block wrap-anywhere">
          <Marked pieces={snippet} />
        </span>
      </a>
    </li>
  );
}
