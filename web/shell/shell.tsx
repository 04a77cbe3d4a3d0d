import { useQueryClient } from '@tanstack/react-query';
import { Outlet, useRouter } from '@tanstack/react-router';
import { useEffect, useState } from 'react';
import type { Me } from '../../src/protocol/views.ts';
import { LiveFeed, LiveFeedContext } from '../hub/live-feed.ts';
import { keysChangedBy, refresh } from '../hub/query-client.ts';
import { roomMarks } from '../hub/room-marks.ts';
import { useAlerts } from '../notifications/use-alerts.ts';
import { WorkspaceSwitcher } from '../people/workspace-switcher.tsx';
import { WithCommands } from '../ui/command.tsx';
import { ConnectionBanner } from './connection-banner.tsx';
import { Overlays } from './overlays.tsx';
import { Sidebar } from './sidebar.tsx';

const focusContent = () => document.querySelector('main')?.focus();

export function Shell({ me }: { me: Me }) {
  const client = useQueryClient();
  const [refreshMarks] = useState(() => roomMarks(client));
  const [feed] = useState(() => new LiveFeed());

  const router = useRouter();
  useEffect(
    () =>
      router.subscribe('onRendered', ({ fromLocation, pathChanged }) => {
        // The link that led here has gone with its page, and the keyboard's place with it.
        if (fromLocation && pathChanged && document.activeElement === document.body) focusContent();
      }),
    [router],
  );
  useAlerts();
  useEffect(() => feed.start(), [feed]);
  useEffect(
    () =>
      feed.onChange((change) => {
        if (change.what === 'everything') refresh(client);
        else for (const key of keysChangedBy(change)) refresh(client, key);
        if (change.what === 'message' || change.what === 'conversation') void refreshMarks(change.room);
      }),
    [feed, client, refreshMarks],
  );

  return (
    <LiveFeedContext value={feed}>
      <Overlays>
        <div className="relative flex h-dvh flex-col overflow-hidden">
          <header>
            <button
              type="button"
              onClick={focusContent}
              className="absolute top-2 left-2 z-20 rounded-md bg-raised px-3 py-1.5 not-focus:-translate-y-20"
            >
              Skip to content
            </button>
            {me.hub.notice && (
              <p className="border-b bg-accent-soft px-4 py-1.5 text-center text-[13px]">
                <WithCommands text={me.hub.notice} />
              </p>
            )}
            <ConnectionBanner />
          </header>
          <div className="flex min-h-0 flex-1">
            <aside aria-label="Sidebar" className="flex w-60 shrink-0 flex-col border-r bg-panel max-md:hidden">
              <div className="flex h-12 shrink-0 items-center gap-2 px-4">
                <img src="/favicon.svg" alt="" className="size-5" />
                <span className="font-semibold">Gangway</span>
                <WorkspaceSwitcher me={me} />
              </div>
              <Sidebar />
            </aside>
            <main tabIndex={-1} className="flex min-w-0 flex-1 outline-none">
              <Outlet />
            </main>
          </div>
        </div>
      </Overlays>
    </LiveFeedContext>
  );
}
