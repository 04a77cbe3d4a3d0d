import { useQuery } from '@tanstack/react-query';
import { peersQuery } from './queries.ts';

export function useConnected(): (device: string, session: string) => boolean {
  const peers = useQuery(peersQuery).data?.peers ?? [];
  return (device, session) =>
    peers.some((peer) => peer.connected && peer.device.id === device && peer.session === session);
}
