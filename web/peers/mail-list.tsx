import { Link } from '@tanstack/react-router';
import { MAIL_STATES, partyName } from '../../src/protocol/peer-words.ts';
import type { Mail } from '../../src/protocol/peers.ts';
import { visible } from '../../src/protocol/text.ts';
import { Time } from '../ui/time.tsx';

/** Takes the newest first, and shows it last. */
export function MailList({ mail }: { mail: Mail[] }) {
  if (mail.length === 0) return null;
  return (
    <ol aria-label="Mail so far" className="space-y-2">
      {mail.toReversed().map(({ id, from, to, text, state, log, createdAt }) => (
        <li key={id} className="text-[13px]">
          <p className="flex flex-wrap items-baseline gap-x-2 text-xs text-muted">
            <span className="wrap-anywhere">
              <span className="font-medium text-ink">{partyName(from)}</span> to {partyName(to)}
            </span>
            <Time at={createdAt} />
            {log && (
              <Link
                to="/rooms/$room/$conversation"
                params={{ room: log.room, conversation: log.conversation }}
                className="text-accent underline underline-offset-2"
              >
                Open conversation
              </Link>
            )}
            <span className={`ml-auto ${state === 'stored' ? 'text-warn' : ''}`}>{MAIL_STATES[state]}</span>
          </p>
          <p className="whitespace-pre-wrap wrap-anywhere">{visible(text)}</p>
        </li>
      ))}
    </ol>
  );
}
