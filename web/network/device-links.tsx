import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Plus, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import type { LinkedDevice } from '../../src/protocol/network.ts';
import { PairDialog } from '../devices/pair-dialog.tsx';
import { standingOf } from '../devices/standing.ts';
import { useOwnDevices } from '../devices/use-own-devices.ts';
import { call, callPatiently } from '../hub/call.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { WithCommands } from '../ui/command.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Time } from '../ui/time.tsx';
import { CheckList } from './check-list.tsx';

const MENDS = {
  offline: 'To see what is in the way, run `gangway doctor` there.',
  deactivated: 'Reactivate it under Settings > Devices.',
  'waiting to be paired': 'Run `gangway pair` there, then `gangway start`.',
};

export function DeviceLinks({ hubVersion }: { hubVersion: string }) {
  const query = useInfiniteQuery({
    queryKey: ['devices', 'links'],
    queryFn: ({ pageParam }) => call('GET /network/devices', { query: { after: pageParam } }),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next,
    refetchOnMount: 'always',
  });
  const devices = query.data?.pages.flatMap((page) => page.devices) ?? [];
  devices.sort((one, other) => one.label.localeCompare(other.label));
  const own = useOwnDevices(devices);
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Loaded query={query}>
        {() => (
          <ul className="divide-y rounded-lg border">
            {devices.length === 0 && <li className="p-3 text-[13px] text-muted">No device is paired yet.</li>}
            {devices.map((device) => (
              <DeviceLink key={device.id} device={device} own={own.includes(device)} hubVersion={hubVersion} />
            ))}
          </ul>
        )}
      </Loaded>
      <div className="flex flex-wrap items-center gap-2">
        <ShowMore query={query}>Show more</ShowMore>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a device
        </Button>
        <Button icon={RefreshCw} busy={query.isRefetching} onClick={() => query.refetch()}>
          Measure again
        </Button>
        <Link to="/join" className="text-[13px] text-accent sm:px-2 underline underline-offset-2">
          Enter a join code
        </Link>
      </div>
      {adding && <PairDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function DeviceLink({ device, own, hubVersion }: { device: LinkedDevice; own: boolean; hubVersion: string }) {
  const { id, label, owner, online, platform, version, versionDiffers, roundTripMs, seenAt } = device;
  const standing = standingOf(device);
  const check = useMutation({ mutationFn: () => callPatiently('POST /devices/:id/connection-check', { id }) });
  const facts = [
    online && (roundTripMs === null ? 'No answer' : `Round trip ${roundTripMs} ms`),
    !own && `${owner.name}’s`,
    platform,
    version && `Gangway ${version}`,
  ];
  return (
    <li aria-label={label} className="px-3 py-2">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <h3 className="truncate font-medium">{label}</h3>
            <Badge tone={online ? 'good' : 'warn'}>
              <span className="block first-letter:uppercase">{standing}</span>
            </Badge>
            {versionDiffers && <Badge tone="warn">Hub has {hubVersion}</Badge>}
          </div>
          <p className="text-xs/5 text-muted wrap-anywhere">{facts.filter(Boolean).join(' · ')}</p>
        </div>
        {own && online && (
          <Button aria-label={`Check ${label}`} busy={check.isPending} onClick={() => check.mutate()}>
            Check
          </Button>
        )}
      </div>
      {standing !== 'online' && (
        <p className="text-xs/6 text-muted">
          {seenAt !== null && (
            <>
              Last seen <Time at={seenAt} />.{' '}
            </>
          )}
          {own && <WithCommands text={MENDS[standing]} />}
        </p>
      )}
      {online && <CheckList checks={check.data?.checks} error={check.error} />}
    </li>
  );
}
