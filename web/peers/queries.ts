import { infiniteQueryOptions, queryOptions } from '@tanstack/react-query';
import type { PeerQuestion } from '../../src/protocol/peers.ts';
import { call } from '../hub/call.ts';

/** Nothing is announced when the lease of a killed session runs out, so one that shows as connected is checked. */
const LEASE_CHECK_MS = 40_000;

/** Nor when a question expires. The floor is for a browser whose clock is ahead. */
function untilExpiry(questions: PeerQuestion[] = []): number {
  return Math.max(2_000, Math.min(...questions.map(({ expiresAt }) => expiresAt - Date.now())));
}

/** The connected ones come first. */
export const peersQuery = queryOptions({
  queryKey: ['peers', 'list'],
  queryFn: () => call('GET /peers', { query: { limit: 100 } }),
  refetchInterval: ({ state }) => (state.data?.peers[0]?.connected ? LEASE_CHECK_MS : false),
});

export const peerQuestionsQuery = queryOptions({
  queryKey: ['peers', 'questions'],
  queryFn: async () => (await call('GET /peer-questions', {})).questions,
  refetchInterval: ({ state }) => (state.data?.length ? untilExpiry(state.data) : false),
});

export const mailQuery = (query: { device: string; peer: string; subAgent?: string }) =>
  infiniteQueryOptions({
    queryKey: ['peers', 'mail', query],
    queryFn: ({ pageParam }) => call('GET /mail', { query: { ...query, before: pageParam, limit: 20 } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    refetchInterval({ state }) {
      const page = state.data?.pages[0];
      if (!page?.peer?.connected && !page?.questions.length) return false;
      return Math.min(LEASE_CHECK_MS, untilExpiry(page.questions));
    },
  });
