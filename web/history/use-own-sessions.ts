import { useQueries, useQuery } from '@tanstack/react-query';
import { codeOf } from '../../src/protocol/failure.ts';
import type { NativeSession } from '../../src/protocol/history.ts';
import type { Device } from '../../src/protocol/views.ts';
import { useOwnDevices } from '../devices/use-own-devices.ts';
import { call } from '../hub/call.ts';
import { devicesQuery } from '../hub/queries.ts';

export interface OwnSessions {
  device: Device;
  sessions: NativeSession[];
  unshared: boolean;
}

/** The newest sessions with such a title that were run by hand on each of the person's computers. */
export function useOwnSessions(title: string, limit: number): OwnSessions[] {
  const devices = useOwnDevices(useQuery(devicesQuery).data ?? []);
  const answers = useQueries({
    queries: devices.map(({ id, online }) => ({
      queryKey: ['history', id, 'newest', title, limit, online],
      queryFn: () => call('GET /devices/:id/sessions', { id, query: { title: title || undefined, limit } }),
      enabled: online,
      gcTime: 0,
    })),
  });
  return devices.map((device, index) => {
    const { data, error } = answers[index] ?? {};
    const unshared = codeOf(error) === 'history_off';
    return { device, sessions: unshared ? [] : (data?.sessions ?? []), unshared };
  });
}
