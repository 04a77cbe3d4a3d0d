import type { QueryClient } from '@tanstack/react-query';
import { call } from './call.ts';
import { roomQuery, roomsQuery } from './queries.ts';

/** Gives the function that fetches one room's unread marks again, which spares fetching every room for each message. */
export function roomMarks(client: QueryClient): (room: string) => Promise<void> {
  /** The rooms that are being fetched, and whether each has changed again since. */
  const changed = new Map<string, boolean>();
  const list = () => client.getQueryCache().find({ queryKey: roomsQuery.queryKey });

  return async (id) => {
    const underWay = changed.has(id);
    changed.set(id, true);
    if (underWay) return;
    try {
      while (changed.get(id)) {
        changed.set(id, false);
        // A list that is on its way may predate the change.
        if (list()?.state.fetchStatus === 'fetching') await list()?.promise;
        const room = await call('GET /rooms/:id', { id });
        client.setQueryData(roomsQuery.queryKey, (rooms) => rooms?.map((one) => (one.id === id ? room : one)));
        client.setQueryData(roomQuery(id).queryKey, (known) => known && room);
      }
    } catch {
      void client.invalidateQueries({ queryKey: roomsQuery.queryKey });
    } finally {
      changed.delete(id);
    }
  };
}
