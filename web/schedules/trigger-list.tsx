import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import type { Kind } from './queries.ts';

interface Props {
  kind: Kind;
  query: UseInfiniteQueryResult;
  rows: ReactNode[];
  onAdd: () => void;
}

export function TriggerList({ kind, query, rows, onAdd }: Props) {
  return (
    <Loaded query={query}>
      {() => (
        <>
          <ul className="divide-y rounded-lg border text-[13px]">
            {rows.length > 0 ? rows : <li className="p-3 text-muted">No {kind}s yet.</li>}
          </ul>
          <div className="flex flex-wrap items-center gap-2">
            <Button icon={Plus} onClick={onAdd}>
              Add a {kind}
            </Button>
            <ShowMore query={query} tone="quiet" />
          </div>
        </>
      )}
    </Loaded>
  );
}
