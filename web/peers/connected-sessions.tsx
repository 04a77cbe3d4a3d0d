import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Peer } from '../../src/protocol/peers.ts';
import { visible } from '../../src/protocol/text.ts';
import { ProgressLine } from '../jobs/progress.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { WithCommands } from '../ui/command.tsx';
import { FoldButton } from '../ui/fold-button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { MailPanel } from './mail-panel.tsx';
import { Presence } from './presence.tsx';
import { peersQuery } from './queries.ts';

const SHOWN_AT_FIRST = 5;

/** Each opens to its mail in place, as its device may not share the history that a session's page needs. */
export function ConnectedSessions() {
  const [all, setAll] = useState(false);
  return (
    <Section title="Connected sessions" about="Sessions that you run by hand. Only you see them.">
      <Loaded query={useQuery(peersQuery)}>
        {({ peers }) => {
          const shown = peers.filter(({ connected }, index) => all || connected || index < SHOWN_AT_FIRST);
          return peers.length === 0 ? (
            <p className="text-[13px] text-muted">
              <WithCommands text="None yet. Run `gangway mcp install` on a computer, then start a harness there." />
            </p>
          ) : (
            <>
              <ul className="divide-y rounded-lg border">
                {shown.map((peer) => (
                  <PeerRow key={peer.id} peer={peer} />
                ))}
              </ul>
              {shown.length < peers.length && (
                <Button tone="quiet" onClick={() => setAll(true)}>
                  Show {peers.length - shown.length} more
                </Button>
              )}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

function PeerRow({ peer }: { peer: Peer }) {
  const [open, setOpen] = useState(false);
  return (
    <li className="px-3 py-2">
      <FoldButton open={open} markClass="mt-1" onClick={() => setOpen(!open)} className="flex w-full gap-2 text-left">
        <span className="min-w-0 flex-1">
          <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <span className="font-medium wrap-anywhere">{peer.name}</span>
            <Presence peer={peer} />
            {peer.unread > 0 && <Badge tone="warn">{peer.unread} unread</Badge>}
          </span>
          <span className="block truncate text-xs/5 text-muted">
            {peer.device.name}
            {peer.folder && ` · ${visible(peer.folder)}`}
          </span>
        </span>
      </FoldButton>
      <div className="pl-5.5">
        {peer.connected && peer.progress && <ProgressLine progress={peer.progress} />}
        {open && (
          <div className="pt-2">
            <MailPanel device={peer.device.id} peer={peer.id} address={{ to: peer.id }} />
          </div>
        )}
      </div>
    </li>
  );
}
