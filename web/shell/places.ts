import {
  Bot,
  CalendarClock,
  ChartColumn,
  FolderOpen,
  Inbox,
  LayoutDashboard,
  ListTodo,
  Network,
  Pin,
  ScrollText,
  Search,
  Settings,
  SquareTerminal,
  Users,
} from 'lucide-react';

/** The pages that the sidebar and the command palette lead to. The `daily` ones head the sidebar. */
export const PLACES = [
  { to: '/overview', label: 'Overview', icon: LayoutDashboard, daily: true },
  { to: '/inbox', label: 'Waiting for you', icon: Inbox, daily: true },
  { to: '/tasks', label: 'Tasks', icon: ListTodo, daily: true },
  { to: '/search', label: 'Search', icon: Search, daily: true },
  { to: '/files/$', label: 'Files', icon: FolderOpen, daily: true },
  { to: '/agents', label: 'Agents', icon: Bot, daily: true },
  { to: '/terminals', label: 'Terminals', icon: SquareTerminal, daily: true },
  { to: '/decisions', label: 'Decisions', icon: Pin, daily: false },
  { to: '/schedules', label: 'Schedules', icon: CalendarClock, daily: false },
  { to: '/people', label: 'People', icon: Users, daily: false },
  { to: '/network', label: 'Network', icon: Network, daily: false },
  { to: '/usage', label: 'Usage', icon: ChartColumn, daily: false },
  { to: '/audit', label: 'Audit log', icon: ScrollText, daily: false },
  { to: '/settings', label: 'Settings', icon: Settings, daily: false },
] as const;

/** Without it, a link to the files would keep the path of the file on screen. */
export const NO_PATH = { _splat: '' };
