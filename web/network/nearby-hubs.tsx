import { useMutation } from '@tanstack/react-query';
import { Radar } from 'lucide-react';
import type { Network } from '../../src/protocol/network.ts';
import { call } from '../hub/call.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Callout, ErrorNote } from '../ui/callout.tsx';

export function NearbyHubs({ network: { url: own, discovery, loopback } }: { network: Network }) {
  const look = useMutation({ mutationFn: () => call('POST /network/discovery', {}) });
  if (!discovery) {
    const cause = loopback ? 'listens on loopback only' : 'runs with GANGWAY_MDNS=off';
    const text = `This hub ${cause}, so it neither announces itself nor looks. \`gangway join\` looks from any computer.`;
    return <Callout tone="info" text={text} />;
  }
  return (
    <>
      <Button icon={Radar} busy={look.isPending} onClick={() => look.mutate()}>
        Look for hubs
      </Button>
      <ErrorNote error={look.error} />
      <div aria-live="polite">
        {look.data && (
          <ul className="divide-y rounded-lg border text-[13px]">
            {look.data.hubs.length === 0 && <li className="px-3 py-2 text-muted">No hub answered.</li>}
            {look.data.hubs.map(({ url, from }) => (
              <li key={url} className="flex flex-wrap items-center gap-x-2 px-3 py-2">
                <code className="wrap-anywhere">{url}</code>
                {url === own && <Badge>this hub’s address</Badge>}
                <span className="text-xs text-muted">announced by {from}</span>
              </li>
            ))}
          </ul>
        )}
      </div>
    </>
  );
}
