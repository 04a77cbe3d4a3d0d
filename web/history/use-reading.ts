import { useQuery, useQueryClient } from '@tanstack/react-query';
import { type RefObject, useId, useRef } from 'react';
import { codeOf } from '../../src/protocol/failure.ts';
import type { Source } from './source.ts';
import { type Stretch, stretchOf, withEarlier, withLater } from './stretch.ts';

export type Move = 'earlier' | 'later' | 'end';

export interface Reading {
  stretch: Stretch | undefined;
  error: unknown;
  /** Whether the reader is at the session's end, and so is shown whatever comes. */
  following: RefObject<boolean>;
  move(move: Move): void;
  retry(): void;
}

/** All fetches are those of one query, so each builds on the last. One that no move asked for looks for what is new. */
export function useReading(source: Source, session: string, around: string | undefined): Reading {
  const client = useQueryClient();
  const queryKey = [...source.key, 'session', session, useId()];
  const wanted = useRef<Move>(undefined);
  const following = useRef(around === undefined);

  async function read(stretch: Stretch | undefined, move: Move | undefined): Promise<Stretch> {
    if (!stretch) return stretchOf(await source.page({ session, around }));
    if (!move && stretch.more) return stretch;
    const before = move === 'earlier' ? stretch.parts[0]?.before : undefined;
    const cursor = before ? { before } : { after: stretch.parts.at(-1)?.after };
    const page = await source.page({ session, ...(move === 'end' ? {} : cursor) });
    if (move === 'end' || page.reset) {
      following.current = true;
      return stretchOf(page);
    }
    if (before) return withEarlier(stretch, page);
    return withLater(stretch, page, move === 'later' || following.current ? 'end' : 'start');
  }

  const { data, error, refetch } = useQuery<Stretch>({
    queryKey,
    async queryFn() {
      const move = wanted.current;
      const stretch = await read(client.getQueryData<Stretch>(queryKey), move);
      if (wanted.current === move) wanted.current = undefined;
      return stretch;
    },
    gcTime: 0,
    refetchInterval: ({ state }) => (codeOf(state.error) === 'not_found' ? false : source.pollMs),
  });

  async function move(next: Move) {
    if (wanted.current === next && !error) return;
    wanted.current = next;
    // The first may only join a fetch that was under way.
    const { isError } = await refetch({ cancelRefetch: false });
    if (!isError && wanted.current === next) await refetch({ cancelRefetch: false });
  }

  return { stretch: data, error, following, move, retry: refetch };
}
