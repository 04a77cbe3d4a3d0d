import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { ScrollText } from 'lucide-react';
import { useState } from 'react';
import type { AuditEntry } from '../../src/protocol/views.ts';
import { agentsQuery, auditQuery } from '../hub/queries.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { CONTROL } from '../ui/field.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { ACTIONS, AuditRow } from './audit-row.tsx';

const FILTER = `${CONTROL} min-h-8! py-1! text-[13px] sm:w-44`;

const isAction = (value: string): value is AuditEntry['action'] => Object.hasOwn(ACTIONS, value);

export function AuditPage() {
  const [agent, setAgent] = useState('');
  const [action, setAction] = useState('');
  const agents = useQuery(agentsQuery).data ?? [];
  const log = useInfiniteQuery(
    auditQuery({ agent: agent || undefined, action: isAction(action) ? action : undefined }),
  );
  return (
    <Page title="Audit log">
      <PageBody>
        <div className="space-y-3">
          <div className="flex gap-2">
            <select
              aria-label="Agent"
              value={agent}
              onChange={({ target }) => setAgent(target.value)}
              className={FILTER}
            >
              <option value="">All agents</option>
              {agents.map(({ id, name }) => (
                <option key={id} value={id}>
                  @{name}
                </option>
              ))}
            </select>
            <select
              aria-label="Action"
              value={action}
              onChange={({ target }) => setAction(target.value)}
              className={FILTER}
            >
              <option value="">All actions</option>
              {Object.entries(ACTIONS).map(([value, { label }]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </div>
          <Loaded query={log}>
            {({ pages }) => (
              <Entries entries={pages.flatMap(({ entries }) => entries)} filtered={Boolean(agent || action)} />
            )}
          </Loaded>
          <ShowMore query={log} className="w-full">
            Show older entries
          </ShowMore>
        </div>
      </PageBody>
    </Page>
  );
}

function Entries({ entries, filtered }: { entries: AuditEntry[]; filtered: boolean }) {
  if (entries.length === 0) {
    return (
      <EmptyState icon={ScrollText} title={filtered ? 'No entry matches' : 'Nothing has happened yet'}>
        This log says who asked, what was decided, and by whom.
      </EmptyState>
    );
  }
  return (
    <ul aria-label="Entries" className="divide-y rounded-lg border">
      {entries.map((entry) => (
        <AuditRow key={entry.id} entry={entry} />
      ))}
    </ul>
  );
}
