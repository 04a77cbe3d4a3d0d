import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Clock } from 'lucide-react';
import { useState } from 'react';
import type { NativeSession } from '../../src/protocol/history.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import type { DeviceSessions, Session } from '../../src/protocol/overview.ts';
import { ConnectedDot, harnessOf, titleOf } from '../history/session-marks.tsx';
import { type OwnSessions, useOwnSessions } from '../history/use-own-sessions.ts';
import { useSettled } from '../history/use-settled.ts';
import { call } from '../hub/call.ts';
import { inboxQuery } from '../hub/queries.ts';
import { useConnected } from '../peers/use-connected.ts';
import { FoldButton } from '../ui/fold-button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { SearchBox } from '../ui/search-box.tsx';
import { Spinner } from '../ui/spinner.tsx';
import { useFolded } from '../ui/use-folded.ts';
import { useActivity } from './use-activity.ts';

const FEW = 5;
const DEVICES = 20;
const ROW =
  'flex h-7 w-full min-w-0 items-center gap-1.5 rounded-md px-2 text-left -outline-offset-2 hover:bg-hover pointer-coarse:h-10';
/** In the sidebar, the title needs the room. */
const WHOSE = 'max-w-1/3 shrink-0 truncate text-xs @max-3xs:sr-only';

/** Each computer, with the conversations and hand-run sessions that it has. `onLeave` is called when one is opened. */
export function DeviceTree({ onLeave }: { onLeave?: () => void }) {
  const [typed, setTyped] = useState('');
  const q = useSettled(typed);
  const [expanded, setExpanded] = useState<string[]>([]);

  const limit = expanded.length > 0 ? LIMITS.pageItems : FEW;
  useActivity('sessions');
  const query = useQuery({
    queryKey: ['sessions', q, limit],
    queryFn: () => call('GET /overview/devices', { query: { q, limit, devices: DEVICES } }),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const own = useOwnSessions(q, FEW);
  const listed = query.data?.devices ?? [];
  // The hub leaves out a computer on which it finds nothing, and knows nothing of hand-run sessions.
  const others = own.filter(
    ({ device, sessions }) => sessions.length > 0 && !listed.some(({ id }) => id === device.id),
  );
  const devices = [...listed, ...others.map(({ device }) => ({ ...device, sessions: [], more: false }))];

  return (
    <div className="@container shrink-0 space-y-1 text-[13px]">
      <SearchBox
        aria-label="Find a session"
        placeholder="Find a session"
        value={typed}
        onChange={setTyped}
        className="block h-7 w-full min-w-0 rounded-md border bg-page px-2 -outline-offset-1 pointer-coarse:h-10"
      />
      <Loaded query={query}>
        {() => (
          <ul aria-label="Sessions by device">
            {devices.length === 0 && (
              <li className="px-2 py-1 text-muted">{q ? 'No session has such a title.' : 'No device is paired.'}</li>
            )}
            {devices.map((device) => (
              <Computer
                key={device.id}
                device={device}
                own={own.find((one) => one.device.id === device.id)}
                searching={q !== ''}
                onMore={expanded.includes(device.id) ? undefined : () => setExpanded([...expanded, device.id])}
                onLeave={onLeave}
              />
            ))}
            {query.data?.more && <li className="px-2 py-1 text-xs text-muted">Search to find other devices.</li>}
          </ul>
        )}
      </Loaded>
    </div>
  );
}

interface Props {
  device: DeviceSessions;
  /** Undefined on someone else's computer. */
  own: OwnSessions | undefined;
  /** What is found shows, even on a computer that is folded. */
  searching: boolean;
  /** Undefined once more are shown. */
  onMore: (() => void) | undefined;
  onLeave: (() => void) | undefined;
}

function Computer({ device: { id, label, owner, online, sessions, more }, own, searching, onMore, onLeave }: Props) {
  const [folded, toggle] = useFolded(id);
  const open = searching || !folded;
  const shown = onMore ? sessions.slice(0, FEW) : sessions;
  const working = sessions.filter(({ active }) => active).length;

  return (
    <li>
      <FoldButton open={open} disabled={searching} onClick={toggle} className={ROW}>
        <span title={`${label}, owned by ${owner.name}`} className="flex-1 truncate font-medium">
          {label}
        </span>
        {!open && working > 0 && <span className="shrink-0 text-xs text-accent">{working} working</span>}
        <span className={online ? 'sr-only' : 'shrink-0 text-xs text-muted'}>{online ? 'online' : 'offline'}</span>
        {online && <span className="size-1.5 shrink-0 rounded-full bg-good" />}
      </FoldButton>
      {open && (
        <ul className="ml-3.5 border-l pl-1 text-muted">
          {shown.length === 0 && !own?.sessions.length && !own?.unshared && (
            <li className="px-2 py-1">No sessions yet</li>
          )}
          {shown.map((session) => (
            <SessionRow key={session.conversation} session={session} onLeave={onLeave} />
          ))}
          {onMore && (more || sessions.length > FEW) && (
            <li>
              <button type="button" onClick={onMore} className={`${ROW} text-xs`}>
                Show older sessions
              </button>
            </li>
          )}
          {!onMore && more && <li className="px-2 py-1 text-xs">Search to find older ones.</li>}
          {own?.sessions.map((session) => (
            <HandRunRow key={session.key} device={id} session={session} onLeave={onLeave} />
          ))}
          {own && (!searching || own.sessions.length > 0) && (
            <li>
              <Link
                to="/sessions/$device"
                params={{ device: id }}
                activeOptions={{ exact: true }}
                onClick={onLeave}
                className={`${ROW} text-xs aria-[current]:text-ink`}
              >
                <span className="flex-1">All sessions</span>
                {own.unshared && <span>not shared</span>}
              </Link>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

function SessionRow({ session, onLeave }: { session: Session; onLeave: Props['onLeave'] }) {
  const { room, conversation, title, agent, active } = session;
  const waiting = useQuery(inboxQuery).data?.some((item) => item.conversation === conversation);
  return (
    <li>
      <Link
        to="/rooms/$room/$conversation"
        params={{ room, conversation }}
        title={`@${agent}: ${title}`}
        onClick={onLeave}
        className={`${ROW} aria-[current]:text-ink`}
      >
        <span className="flex-1 truncate">{title}</span>
        {active && <span className="sr-only">{waiting ? 'waiting' : 'working'}</span>}
        {active && (waiting ? <Clock className="size-3.5 shrink-0 text-warn" /> : <Spinner className="text-accent" />)}
        {!active && <span className={WHOSE}>@{agent}</span>}
      </Link>
    </li>
  );
}

function HandRunRow({
  device,
  session,
  onLeave,
}: {
  device: string;
  session: NativeSession;
  onLeave: Props['onLeave'];
}) {
  const connected = useConnected();
  return (
    <li>
      <Link
        to="/sessions/$device/$session"
        params={{ device, session: session.key }}
        title={`${harnessOf(session)}: ${titleOf(session)}`}
        onClick={onLeave}
        className={`${ROW} aria-[current]:text-ink`}
      >
        <span className="flex-1 truncate">{titleOf(session)}</span>
        {connected(device, session.key) && <ConnectedDot />}
        <span className={WHOSE}>{harnessOf(session).split(' ')[0]}</span>
      </Link>
    </li>
  );
}
