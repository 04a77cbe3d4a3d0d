import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { Button } from './button.tsx';
import { ErrorNote } from './callout.tsx';

interface Props extends ComponentProps<typeof Button> {
  query: UseInfiniteQueryResult;
}

/** Fetches a list's next page, while it has one. */
export function ShowMore({ query, children = 'Show older', ...props }: Props) {
  if (!query.hasNextPage) return null;
  return (
    <>
      {query.isFetchNextPageError && <ErrorNote error={query.error} />}
      <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()} {...props}>
        {children}
      </Button>
    </>
  );
}
