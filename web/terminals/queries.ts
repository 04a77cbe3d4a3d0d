import { queryOptions } from '@tanstack/react-query';
import { call } from '../hub/call.ts';

export const terminalsQuery = (device: string) =>
  queryOptions({
    queryKey: ['devices', device, 'terminals'],
    queryFn: () => call('GET /devices/:id/terminals', { id: device }),
    staleTime: 0,
  });

export const recentTasksQuery = queryOptions({
  queryKey: ['tasks', 'recent'],
  queryFn: async () => (await call('GET /tasks', { query: { limit: 50 } })).tasks,
  staleTime: 0,
});

/** Holds the id of a terminal that this page has opened, until it is first shown. */
export const JUST_OPENED = ['just opened terminal'];
