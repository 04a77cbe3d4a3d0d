import { useQuery, useQueryClient } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { useEffect, useMemo, useRef } from 'react';
import { call } from '../hub/call.ts';
import { devicesQuery } from '../hub/queries.ts';
import { refresh } from '../hub/query-client.ts';
import type { Source } from './source.ts';

/** A device's sessions through the hub. They are asked for again when the device comes or goes. */
export function useHubSource(device: string): { source: Source; label: string } {
  const { online, label = 'Computer' } = useQuery(devicesQuery).data?.find(({ id }) => id === device) ?? {};
  const source = useMemo<Source>(
    () => ({
      key: ['history', device],
      sessions: (query) => call('GET /devices/:id/sessions', { id: device, query }),
      page: (query) => call('GET /devices/:id/session', { id: device, query }),
      Link: ({ session, ...props }) => <Link to="/sessions/$device/$session" params={{ device, session }} {...props} />,
    }),
    [device],
  );

  const client = useQueryClient();
  const was = useRef(online);
  useEffect(() => {
    if (was.current !== undefined && was.current !== online) refresh(client, source.key);
    was.current = online;
  }, [client, source, online]);
  return { source, label };
}
