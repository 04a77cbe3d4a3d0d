import { MutationCache, QueryCache, QueryClient, type QueryKey } from '@tanstack/react-query';
import { codeOf } from '../../src/protocol/failure.ts';
import type { Change } from '../../src/protocol/live.ts';
import {
  agentsQuery,
  auditQuery,
  conversationQuery,
  inboxItemQuery,
  inboxQuery,
  meQuery,
  notificationsQuery,
} from './queries.ts';

export function createQueryClient(): QueryClient {
  const noticeSignOut = (error: Error) => {
    const signedIn = client.getQueryState(meQuery.queryKey)?.status === 'success';
    if (signedIn && codeOf(error) === 'unauthenticated') refresh(client, meQuery.queryKey);
  };
  const client = new QueryClient({
    queryCache: new QueryCache({
      onError(error, query) {
        noticeSignOut(error);
        // What one may no longer read does not stay on the screen.
        if (codeOf(error) === 'not_found') query.setState({ data: undefined });
      },
    }),
    mutationCache: new MutationCache({ onError: noticeSignOut }),
    defaultOptions: {
      // The live feed says what is stale. And a hub on this computer answers while the browser believes it is offline.
      queries: {
        staleTime: Number.POSITIVE_INFINITY,
        networkMode: 'always',
        retry: (failures, error) => failures < 2 && codeOf(error) === 'unreachable',
      },
      mutations: { networkMode: 'always' },
    },
  });
  return client;
}

/** Fetches again, all queries unless given a key. A fetch under way may predate the change, so another follows it. */
export function refresh(client: QueryClient, key: QueryKey = []): void {
  for (const { queryKey, state, promise } of client.getQueryCache().findAll({ queryKey: key })) {
    const again = () => void client.invalidateQueries({ queryKey, exact: true }, { cancelRefetch: false });
    if (state.fetchStatus === 'fetching' && promise) promise.then(again, again);
    else again();
  }
}

export function keysChangedBy(change: Change): QueryKey[] {
  switch (change.what) {
    case 'message':
    case 'conversation':
      return [['conversations', change.room], conversationQuery(change.conversation).queryKey];
    case 'rooms':
      // A conversation is archived, and read, along with its room.
      return [[change.what], ['conversations'], ['conversation']];
    case 'agents':
      return [[change.what], ['members', 'of room']];
    case 'inbox':
      return [
        inboxQuery.queryKey,
        inboxItemQuery(change.item).queryKey,
        notificationsQuery.queryKey,
        auditQuery({}).queryKey,
      ];
    case 'devices':
      // An agent's problem depends on its device, and so does why a task waits.
      return [[change.what], agentsQuery.queryKey, ['tasks', 'column'], ['tasks', 'id']];
    default:
      return [[change.what]];
  }
}
