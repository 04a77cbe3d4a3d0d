import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Archive, ChevronRight, Plus, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode, Suspense, use, useDeferredValue } from 'react';
import type { Room } from '../../src/protocol/views.ts';
import { agentsQuery, roomsQuery } from '../hub/queries.ts';
import { useWaitingCount } from '../inbox/use-waiting-count.ts';
import { iconOf } from '../rooms/room-icon.ts';
import { UnreadMark } from '../rooms/unread-mark.tsx';
import { IconButton } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useFolded } from '../ui/use-folded.ts';
import { type Overlay, ShowOverlay } from './overlay.ts';
import { NO_PATH, PLACES } from './places.ts';

const DeviceTree = lazy(async () => ({ default: (await import('../overview/device-tree.tsx')).DeviceTree }));

const ITEM =
  'flex h-7 shrink-0 items-center gap-2 rounded-md px-2 text-[13px] font-medium text-muted -outline-offset-2 hover:bg-hover pointer-coarse:h-10 aria-[current]:bg-hover aria-[current]:text-ink *:[svg]:size-4 *:[svg]:shrink-0';

export function Sidebar({ onLeave }: { onLeave?: () => void }) {
  const rooms = useQuery(roomsQuery);
  const waiting = useWaitingCount();
  const troubled = useQuery(agentsQuery).data?.some((agent) => agent.problem);
  const show = use(ShowOverlay);
  // A dialog focuses the first field that it opens with, which would raise a phone's keyboard over the menu.
  const opened = useDeferredValue(true, false);
  const opens = (kind: Overlay['kind']) => () => {
    onLeave?.();
    show({ kind });
  };
  const places = (daily: boolean) =>
    PLACES.filter((place) => place.daily === daily).map(({ to, label, icon: Icon }) => (
      <Link key={to} to={to} params={NO_PATH} className={ITEM} onClick={onLeave}>
        <Icon />
        {label}
        {to === '/inbox' && waiting > 0 && (
          <span className="ml-auto rounded-full bg-solid px-1.5 text-xs/5 text-on-solid">{waiting}</span>
        )}
        {to === '/agents' && troubled && (
          <TriangleAlert role="img" aria-label="An agent has a problem" className="ml-auto text-warn" />
        )}
      </Link>
    ));
  const links = (direct: boolean) =>
    rooms.data
      ?.filter(({ kind }) => (kind === 'direct') === direct)
      .map((room) => <RoomLink key={room.id} room={room} onLeave={onLeave} />);

  return (
    // Only a tall window with a mouse has room to keep the last links in sight.
    <nav aria-label="Main" className="relative flex h-full min-h-0 flex-col overflow-y-auto">
      <div className="relative flex flex-1 flex-col gap-px p-2 roomy:min-h-0 roomy:overflow-y-auto">
        <button
          type="button"
          onClick={opens('palette')}
          className={`${ITEM} mb-1.5 justify-between border bg-page font-normal`}
        >
          Jump to…
          <kbd className="font-sans text-xs pointer-coarse:hidden">
            {/Mac/.test(navigator.userAgent) ? '⌘K' : 'Ctrl K'}
          </kbd>
        </button>
        {places(true)}
        <Group
          title="Rooms"
          actions={
            <>
              <IconButton icon={Archive} label="Archived rooms" onClick={opens('archived rooms')} />
              <IconButton icon={Plus} label="Add a room" onClick={opens('add room')} />
            </>
          }
        >
          <Loaded query={rooms}>{() => links(false)}</Loaded>
        </Group>
        <Group
          title="Direct messages"
          actions={<IconButton icon={Plus} label="New direct message" onClick={opens('direct')} />}
        >
          {links(true)}
        </Group>
        <Group title="Devices">
          <Suspense>{opened && <DeviceTree onLeave={onLeave} />}</Suspense>
        </Group>
      </div>
      <div className="grid shrink-0 grid-cols-2 gap-px border-t p-2">{places(false)}</div>
    </nav>
  );
}

function Group({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  const [folded, toggle] = useFolded(title);
  return (
    <>
      <div className="mt-2.5 flex shrink-0 items-center">
        <button
          type="button"
          aria-expanded={!folded}
          onClick={toggle}
          className="flex h-7 flex-1 items-center gap-1 rounded-md pl-2 text-xs font-medium text-muted -outline-offset-2 hover:text-ink"
        >
          {title}
          <ChevronRight className={`size-3 ${folded ? '' : 'rotate-90'}`} />
        </button>
        {actions}
      </div>
      {!folded && children}
    </>
  );
}

function RoomLink({ room, onLeave }: { room: Room; onLeave?: () => void }) {
  const Icon = iconOf(room);
  return (
    <Link to="/rooms/$room" params={{ room: room.id }} className={ITEM} onClick={onLeave}>
      <Icon />
      <span className={`truncate ${room.unread ? 'font-bold text-ink' : ''}`}>{room.name}</span>
      {room.kind === 'private' && <span className="sr-only">(private)</span>}
      <UnreadMark unread={room.unread} mentions={room.mentions} direct={room.kind === 'direct'} />
    </Link>
  );
}
