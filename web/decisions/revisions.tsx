import { useInfiniteQuery } from '@tanstack/react-query';
import { authorText } from '../../src/protocol/authors.ts';
import type { Decision } from '../../src/protocol/decisions.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Time } from '../ui/time.tsx';
import { revisionsQuery } from './queries.ts';
import { WordsDiff } from './words-diff.tsx';

export function Revisions({ decision, onRestore }: { decision: Decision; onRestore: (revision: number) => void }) {
  const query = useInfiniteQuery(revisionsQuery(decision.id));
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <ol aria-label="Revisions" className="space-y-3 border-t pt-3 text-[13px]">
          {pages
            .flatMap((page) => page.revisions)
            .map((one, index, all) => {
              const before = all[index + 1];
              const differsFrom = (other?: Decision | typeof one) =>
                one.title !== other?.title || one.text !== other.text;
              const label = before ? `From revision ${before.revision} to ${one.revision}` : `Revision ${one.revision}`;
              return (
                <li key={one.revision} className="space-y-1.5">
                  <div className="flex flex-wrap items-center gap-x-2">
                    <span className="font-medium">Revision {one.revision}</span>
                    <span className="text-muted wrap-anywhere">
                      {one.change} by {authorText(one)}
                    </span>
                    <Time at={one.createdAt} />
                    {differsFrom(decision) && differsFrom(before) && (
                      <Button tone="quiet" className="ml-auto" onClick={() => onRestore(one.revision)}>
                        Restore revision {one.revision}
                      </Button>
                    )}
                  </div>
                  {differsFrom(before) && <WordsDiff label={label} before={before} after={one} />}
                </li>
              );
            })}
          {query.hasNextPage && (
            <li>
              <ShowMore query={query} />
            </li>
          )}
        </ol>
      )}
    </Loaded>
  );
}
