import { useQuery } from '@tanstack/react-query';
import { Menu } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { meQuery, roomsQuery } from '../hub/queries.ts';
import { useWaitingCount } from '../inbox/use-waiting-count.ts';
import { WorkspaceSwitcher } from '../people/workspace-switcher.tsx';
import { IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Sidebar } from './sidebar.tsx';

interface Props {
  title: string;
  /** A link to the page above this one. */
  parent?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, actions, children }: Props) {
  const waiting = useWaitingCount();
  const me = useQuery(meQuery).data;
  const addressed = useQuery({
    ...roomsQuery,
    select: (rooms) => rooms.some(({ kind, unread, mentions }) => (kind === 'direct' ? unread : mentions) > 0),
  }).data;
  const [menu, setMenu] = useState(false);

  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${title} · Gangway`;
  }, [title, waiting]);

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-2 border-b px-2 md:px-5">
        <span className="relative flex md:hidden">
          <IconButton
            icon={Menu}
            label={waiting ? `Menu, ${waiting} waiting for you` : 'Menu'}
            onClick={() => setMenu(true)}
          />
          {(waiting > 0 || addressed) && <span className="absolute top-0.5 right-0.5 size-2 rounded-full bg-solid" />}
        </span>
        {parent}
        <h1 className="min-w-0 flex-1 truncate font-semibold">{title}</h1>
        {actions}
      </div>
      {children}
      {menu && (
        <Dialog title="Gangway" place="side" onClose={() => setMenu(false)}>
          <div className="flex h-full flex-col">
            <div className="flex shrink-0 px-4 pt-2">{me && <WorkspaceSwitcher me={me} />}</div>
            <Sidebar onLeave={() => setMenu(false)} />
          </div>
        </Dialog>
      )}
    </div>
  );
}

export function PageBody({ children }: { children: ReactNode }) {
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto max-w-3xl space-y-8 px-4 py-5 md:py-8">{children}</div>
    </div>
  );
}
