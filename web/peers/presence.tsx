import type { Peer } from '../../src/protocol/peers.ts';
import { Badge } from '../ui/badge.tsx';
import { Time } from '../ui/time.tsx';

export function Presence({ peer }: { peer: Peer | null }) {
  if (peer?.connected) return <Badge tone="good">Connected</Badge>;
  return (
    <>
      <Badge>Not connected</Badge>
      {peer?.seenAt && (
        <span className="shrink-0 text-xs text-muted">
          last seen <Time at={peer.seenAt} />
        </span>
      )}
    </>
  );
}
