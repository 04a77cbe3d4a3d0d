import { keepPreviousData, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { MessagesSquare, Square } from 'lucide-react';
import { useState } from 'react';
import type { TurnSummary } from '../../src/protocol/dashboard.ts';
import { visible } from '../../src/protocol/text.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { FoldButton } from '../ui/fold-button.tsx';
import { formatDuration } from '../ui/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { Ticking, Time } from '../ui/time.tsx';
import { call } from './call.ts';
import { Transcript } from './transcript.tsx';

const PAGE = 15;
const TONES = {
  running: 'accent',
  done: 'good',
  failed: 'warn',
  interrupted: 'warn',
  stopped: 'plain',
  unfinished: 'plain',
} as const;

export function TurnList() {
  const [limit, setLimit] = useState(PAGE);
  const query = useQuery({
    queryKey: ['turns', limit],
    queryFn: () => call('GET /turns', { limit: String(limit) }),
    placeholderData: keepPreviousData,
    refetchInterval: 1_000,
  });
  return (
    <Section title="Recent turns">
      <div className="overflow-hidden rounded-lg border">
        <Loaded query={query}>
          {({ turns }) =>
            turns.length === 0 ? (
              <EmptyState icon={MessagesSquare} title="No turns yet">
                When an agent works on this device, each of its steps shows here.
              </EmptyState>
            ) : (
              <ul className="divide-y">
                {turns.map((summary) => (
                  <TurnRow key={summary.turn} summary={summary} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {query.data?.more && <Button onClick={() => setLimit(limit * 2)}>Show older turns</Button>}
    </Section>
  );
}

function TurnRow({ summary }: { summary: TurnSummary }) {
  const { turn, agent, prompt, status, startedAt, endedAt } = summary;
  const [open, setOpen] = useState(false);
  const client = useQueryClient();
  const stop = useMutation({
    mutationFn: () => call('POST /stop-turn', { turn }),
    onSettled: () => client.invalidateQueries({ queryKey: ['turns'] }),
  });
  return (
    <li>
      <div className="flex items-center hover:bg-panel">
        <FoldButton
          open={open}
          onClick={() => setOpen(!open)}
          className="flex min-w-0 flex-1 items-center gap-2 px-3 py-2 text-left -outline-offset-2"
        >
          <span className="min-w-0 flex-1">
            <span className="block truncate">{visible(prompt) || 'No text'}</span>
            <span className="block truncate text-xs text-muted">
              @{visible(agent)} · <Time at={startedAt} />
              {(status === 'running' || endedAt !== null) && ' · '}
              {status === 'running' && <Ticking since={startedAt} />}
              {endedAt !== null && formatDuration(endedAt - startedAt)}
            </span>
          </span>
          <Badge tone={TONES[status]}>{status}</Badge>
        </FoldButton>
        {status === 'running' && (
          <Button
            icon={Square}
            className="mr-3"
            aria-label={`Stop the turn of @${agent}`}
            busy={stop.isPending}
            onClick={() => stop.mutate()}
          >
            Stop
          </Button>
        )}
      </div>
      {status === 'running' && stop.error && (
        <div className="px-3 pb-2">
          <ErrorNote error={stop.error} />
        </div>
      )}
      {open && <Transcript turn={turn} running={status === 'running'} />}
    </li>
  );
}
