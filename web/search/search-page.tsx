import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { SearchIcon, SearchX, Sparkles } from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import type { Unasked } from '../../src/protocol/history.ts';
import { call } from '../hub/call.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { SearchBox } from '../ui/search-box.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Filters } from './filters.tsx';
import { HitRow } from './hit-row.tsx';
import { SummaryDialog } from './summary-dialog.tsx';
import { useAsked } from './use-asked.ts';

export function SearchPage() {
  const { asked, change, search } = useAsked();
  const { kind } = search;
  const [summarising, setSummarising] = useState(false);
  const [box, list] = [useRef<HTMLInputElement>(null), useRef<HTMLUListElement>(null)];
  useEffect(() => box.current?.focus(), []);
  const found = useInfiniteQuery({
    queryKey: ['search', search],
    queryFn: ({ pageParam }) => call('GET /search', { query: { ...search, before: pageParam } }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    placeholderData: keepPreviousData,
    enabled: search.q !== '',
    staleTime: 0,
    gcTime: 0,
  });
  const hits = (search.q && found.data?.pages.flatMap(({ results }) => results)) || [];

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || event.nativeEvent.isComposing) return;
    event.preventDefault();
    const stops: (HTMLElement | null)[] = [box.current, ...(list.current?.querySelectorAll('a') ?? [])];
    stops[stops.indexOf(event.target as HTMLElement) + by]?.focus();
  }

  const summarise = (
    <Button
      icon={Sparkles}
      disabled={hits.every(({ kind }) => kind === 'session')}
      onClick={() => setSummarising(true)}
    >
      Summarise
    </Button>
  );
  return (
    <Page title="Search" actions={summarise}>
      <PageBody>
        <div className="space-y-3">
          <search className="block space-y-2">
            <SearchBox
              ref={box}
              aria-label="Search for"
              placeholder="Search messages, jobs, files, decisions and sessions"
              value={asked.q}
              onChange={(q) => change({ q })}
              onKeyDown={step}
            />
            <Filters asked={asked} change={change} />
          </search>
          <p role="status" className="sr-only">
            {search.q && found.isSuccess && `Hits shown: ${hits.length}`}
          </p>
          {search.q ? (
            <Loaded query={found}>
              {({ pages }) => (
                <>
                  {pages[0]?.indexing && (
                    <Callout tone="info" text="The index is still catching up, so some hits may be missing." />
                  )}
                  <LeftOut devices={pages.flatMap(({ unasked }) => unasked)} />
                  {hits.length > 0 ? (
                    <ul ref={list} aria-label="Hits" onKeyDown={step} className="divide-y rounded-lg border">
                      {hits.map((hit) => (
                        <HitRow key={`${hit.id} ${hit.link}`} hit={hit} />
                      ))}
                    </ul>
                  ) : (
                    <EmptyState icon={SearchX} title="Nothing was found">
                      Try fewer words or filters, or end a word with * to find all that begin with it.
                    </EmptyState>
                  )}
                  <ShowMore query={found} className="w-full">
                    Show older hits
                  </ShowMore>
                </>
              )}
            </Loaded>
          ) : (
            <EmptyState icon={SearchIcon} title="Search all that you can read">
              Put a phrase in "quotes". End a word with * to find all that begin with it.
            </EmptyState>
          )}
        </div>
      </PageBody>
      {summarising && kind !== 'session' && (
        <SummaryDialog search={{ ...search, kind }} onClose={() => setSummarising(false)} />
      )}
    </Page>
  );
}

function LeftOut({ devices }: { devices: Unasked[] }) {
  const lines = new Set(devices.map(({ label, reason }) => `Sessions on ${label} were not searched: ${reason}`));
  return lines.size > 0 && <Callout tone="info" text={[...lines].join('\n')} />;
}
