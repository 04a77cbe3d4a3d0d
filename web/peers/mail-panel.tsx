import { useInfiniteQuery } from '@tanstack/react-query';
import type { Peer } from '../../src/protocol/peers.ts';
import { ProgressLine } from '../jobs/progress.tsx';
import { WithCommands } from '../ui/command.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { type Address, MailBox } from './mail-box.tsx';
import { MailList } from './mail-list.tsx';
import { OpenQuestion } from './open-question.tsx';
import { Presence } from './presence.tsx';
import { mailQuery } from './queries.ts';

interface Props {
  device: string;
  /** The session's key, or its id at the hub. */
  peer: string;
  address: Address;
  /** Set where nothing else shows the session's state. */
  headed?: boolean;
}

export function MailPanel({ device, peer: ref, address, headed }: Props) {
  const query = useInfiniteQuery(mailQuery({ device, peer: ref, subAgent: address.subAgent }));
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const { peer = null, questions = [] } = pages[0] ?? {};
        const mail = pages.flatMap((page) => page.mail);
        return (
          <div className="space-y-2">
            {headed && (
              <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
                <Presence peer={peer} />
                {peer?.seenAt && <span className="text-[13px] font-medium wrap-anywhere">{peer.name}</span>}
                {peer?.connected && peer.progress && <ProgressLine progress={peer.progress} />}
              </div>
            )}
            {mail.length + questions.length > 0 && (
              // Reversed, so that it opens at its end and stays there.
              // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
              <div tabIndex={0} className="flex max-h-[38dvh] flex-col-reverse overflow-y-auto border-t">
                <div className="space-y-3 pt-2">
                  <ShowMore query={query} tone="quiet">
                    Show earlier mail
                  </ShowMore>
                  <MailList mail={mail} />
                  {questions.map((question) => (
                    <OpenQuestion key={question.id} question={question} />
                  ))}
                </div>
              </div>
            )}
            <MailBox address={address} />
            <p className="text-xs text-muted">
              <WithCommands text={whenRead(peer, address.subAgent !== undefined)} />
            </p>
          </div>
        );
      }}
    </Loaded>
  );
}

function whenRead(peer: Peer | null, subAgent: boolean): string {
  if (!peer?.seenAt) return 'Mail waits until it connects: run `gangway mcp install` there, then resume the session.';
  if (!peer.connected) return 'Mail waits until the session is resumed and checks for it.';
  if (subAgent) return 'Mail goes to this sub-agent if it asks for its own, and otherwise to its parent as a note.';
  return 'Mail is read when the session next checks for it.';
}
