import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useLocation } from '@tanstack/react-router';
import { Pin, Plus } from 'lucide-react';
import { useState } from 'react';
import type { Decision } from '../../src/protocol/decisions.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { CONTROL } from '../ui/field.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { DecisionCard } from './decision-card.tsx';
import { DecisionDialog } from './decision-dialog.tsx';
import { decisionQuery, decisionsQuery, type Filter } from './queries.ts';

const SCOPES = { workspace: 'For the workspace', room: 'For a room', agent: 'For an agent' } as const;

export function DecisionsPage() {
  const [filter, setFilter] = useState<Filter>({ state: 'pinned' });
  const [dialog, setDialog] = useState<{ decision?: Decision } | null>(null);
  const { hash } = useLocation();
  const query = useInfiniteQuery(decisionsQuery(filter));
  const linked = useQuery({ ...decisionQuery(hash), enabled: hash !== '' });
  const listed = query.data?.pages.flatMap((page) => page.decisions) ?? [];
  // A link may name one that is retired, or on a later page.
  const decisions = linked.data && !listed.some(({ id }) => id === hash) ? [linked.data, ...listed] : listed;
  const unfiltered = filter.state === 'pinned' && !filter.scope;

  const actions = (
    <Button tone="primary" icon={Plus} onClick={() => setDialog({})}>
      Record a decision
    </Button>
  );
  return (
    <Page title="Decisions" actions={actions}>
      <PageBody>
        <div className="space-y-3">
          <div className="grid max-w-sm grid-cols-2 gap-2 text-[13px]">
            <select
              aria-label="State"
              className={CONTROL}
              value={filter.state}
              onChange={({ target }) => setFilter({ ...filter, state: target.value as Filter['state'] })}
            >
              <option value="pinned">Pinned</option>
              <option value="retired">Retired</option>
            </select>
            <select
              aria-label="Scope"
              className={CONTROL}
              value={filter.scope ?? ''}
              onChange={({ target }) => setFilter({ ...filter, scope: (target.value || undefined) as Filter['scope'] })}
            >
              <option value="">Any scope</option>
              {Object.entries(SCOPES).map(([scope, name]) => (
                <option key={scope} value={scope}>
                  {name}
                </option>
              ))}
            </select>
          </div>
          <ErrorNote error={linked.error} />
          <Loaded query={query}>
            {() =>
              decisions.length > 0 ? (
                decisions.map((one) => (
                  <DecisionCard
                    key={one.id}
                    decision={one}
                    linked={one.id === hash}
                    onRevise={(decision) => setDialog({ decision })}
                  />
                ))
              ) : (
                <EmptyState icon={Pin} title={unfiltered ? 'No decisions are pinned' : 'No such decisions'}>
                  <p>A decision is a choice that agents keep to: all of them, those in one room, or one agent.</p>
                </EmptyState>
              )
            }
          </Loaded>
          <ShowMore query={query} />
        </div>
      </PageBody>
      {dialog && <DecisionDialog {...dialog} onClose={() => setDialog(null)} />}
    </Page>
  );
}
