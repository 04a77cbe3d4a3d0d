import { useInfiniteQuery } from '@tanstack/react-query';
import { ListTodo, Plus } from 'lucide-react';
import { use } from 'react';
import type { TaskState } from '../../src/protocol/tasks.ts';
import { ShowOverlay } from '../shell/overlay.ts';
import { Page } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Loading } from '../ui/spinner.tsx';
import { columnQuery } from './queries.ts';
import { STATES } from './standing.ts';
import { TaskCard } from './task-card.tsx';

function useColumn(state: TaskState) {
  const query = useInfiniteQuery(columnQuery(state));
  return { state, query, tasks: query.data?.pages.flatMap((page) => page.tasks) ?? [] };
}

export function BoardPage() {
  const show = use(ShowOverlay);
  const columns = [
    useColumn('queued'),
    useColumn('working'),
    useColumn('review'),
    useColumn('failed'),
    useColumn('closed'),
  ];
  const failed = columns.filter(({ query }) => query.error).map(({ query }) => query);
  const add = (
    <Button tone="primary" icon={Plus} onClick={() => show({ kind: 'task' })}>
      Add a task
    </Button>
  );
  return (
    <Page title="Tasks" actions={add}>
      <div className="relative min-h-0 flex-1 space-y-4 overflow-y-auto p-4 md:p-5">
        <ErrorNote error={failed[0]?.error} retry={() => failed.map(({ refetch }) => refetch())} />
        {columns.some(({ query }) => query.isPending) ? (
          <Loading />
        ) : columns.some(({ tasks }) => tasks.length > 0) ? (
          <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-5 xl:gap-3">
            {columns.map((column) => (
              <Column key={column.state} {...column} />
            ))}
          </div>
        ) : (
          failed.length === 0 && (
            <EmptyState icon={ListTodo} title="No tasks yet">
              <p>Hand an agent work on a repository. It works on a branch of its own, which you review and merge.</p>
            </EmptyState>
          )
        )}
      </div>
    </Page>
  );
}

function Column({ state, query, tasks }: ReturnType<typeof useColumn>) {
  const empty = tasks.length === 0;
  return (
    <section
      aria-label={STATES[state]}
      className={`space-y-2 xl:rounded-xl xl:bg-panel xl:p-2 ${empty ? 'max-xl:hidden' : ''}`}
    >
      <h2 className="px-1 text-[13px] font-semibold">
        {STATES[state]}
        <span className="ml-2 font-normal text-muted tabular-nums">
          {tasks.length}
          {query.hasNextPage && '+'}
        </span>
      </h2>
      <ul className="space-y-2">
        {tasks.map((task) => (
          <TaskCard key={task.id} task={task} />
        ))}
      </ul>
      <ShowMore query={query} tone="quiet" className="w-full" />
    </section>
  );
}
