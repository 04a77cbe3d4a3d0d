import { useQuery } from '@tanstack/react-query';
import { useNavigate, useRouter } from '@tanstack/react-router';
import { Archive, Bot, History, type LucideIcon, MessageSquare, Plus, Search, User } from 'lucide-react';
import { use } from 'react';
import { LIMITS } from '../../src/protocol/limits.ts';
import { roomTitle } from '../../src/protocol/room-lists.ts';
import type { RoomMember } from '../../src/protocol/views.ts';
import { useOwnDevices } from '../devices/use-own-devices.ts';
import { call } from '../hub/call.ts';
import { devicesQuery, meQuery, roomMembersQuery, roomsQuery } from '../hub/queries.ts';
import { iconOf } from '../rooms/room-icon.ts';
import { useOpenRoom } from '../rooms/use-open-room.ts';
import { ShowOverlay } from '../shell/overlay.ts';
import { NO_PATH, PLACES } from '../shell/places.ts';
import { rank } from './rank.ts';

const SHOWN = 40;

export interface Command {
  id: string;
  label: string;
  /** Another name by which it is found. */
  alias?: string;
  hint: string;
  icon: LucideIcon;
  run: () => unknown;
}

const ACTIONS = [
  { kind: 'add room', label: 'Add a room', icon: Plus },
  { kind: 'direct', label: 'New direct message', icon: Plus },
  { kind: 'archived rooms', label: 'Archived rooms', icon: Archive },
] as const;

/** What fits the typed words, the best first. */
export function useCommands(typed: string): { commands: Command[]; loading: boolean; error: unknown } {
  const navigate = useNavigate();
  // The router would read the words as JSON, and drop a phrase's quotes.
  const { history } = useRouter();
  const show = use(ShowOverlay);
  const openRoom = useOpenRoom();
  const me = useQuery(meQuery).data?.person.id;
  const rooms = useQuery(roomsQuery).data ?? [];
  const devices = useOwnDevices(useQuery(devicesQuery).data ?? []);
  const members = useQuery(roomMembersQuery());
  const recent = useQuery({
    queryKey: ['recent-conversations'],
    queryFn: async () => (await call('GET /conversations', { query: { limit: LIMITS.pageItems } })).conversations,
    staleTime: 0,
  });

  async function write(first: RoomMember) {
    // The dialog has the place to tell of an agent's records, and of a failure.
    const opened = await call('POST /direct-messages', { body: { members: [first.id] } }).catch(() => undefined);
    if (opened?.room) await openRoom(opened.room);
    else show({ kind: 'direct', first });
  }

  const titles = new Map(rooms.map((room) => [room.id, roomTitle(room)]));
  const all: Command[] = [
    ...rooms
      .filter(({ others }) => others.length !== 1)
      .map((room) => ({
        id: room.id,
        label: room.name,
        alias: roomTitle(room),
        hint: room.kind === 'direct' ? 'Direct message' : 'Room',
        icon: iconOf(room),
        run: () => navigate({ to: '/rooms/$room', params: { room: room.id } }),
      })),
    ...PLACES.map(({ to, label, icon }) => ({
      id: to,
      label,
      alias: to === '/terminals' ? 'Open a terminal' : undefined,
      icon,
      hint: 'Page',
      run: () => navigate({ to, params: NO_PATH }),
    })),
    ...devices.map(({ id, label }) => ({
      id,
      label: `Sessions on ${label}`,
      hint: 'Page',
      icon: History,
      run: () => navigate({ to: '/sessions/$device', params: { device: id } }),
    })),
    ...ACTIONS.map(({ kind, ...action }) => ({ ...action, id: kind, hint: 'Action', run: () => show({ kind }) })),
    ...(members.data ?? [])
      .filter(({ id }) => id !== me)
      .map((member) => ({
        id: member.id,
        label: member.name,
        alias: `@${member.handle}`,
        hint: `Message this ${member.kind}`,
        icon: member.kind === 'agent' ? Bot : User,
        run: () => write(member),
      })),
    ...(recent.data ?? []).map(({ id, room, title }) => ({
      id,
      label: title,
      hint: titles.get(room) ?? 'Conversation',
      icon: MessageSquare,
      run: () => navigate({ to: '/rooms/$room/$conversation', params: { room, conversation: id } }),
    })),
  ];

  const q = typed.trim();
  const commands = rank(all, q).slice(0, SHOWN);
  if (q) {
    const run = () => history.push(`/search?${new URLSearchParams({ q })}`);
    commands.push({ id: 'search', label: `Search for “${q}”`, hint: 'Everything', icon: Search, run });
  }
  return { commands, loading: members.isPending || recent.isPending, error: members.error ?? recent.error };
}
