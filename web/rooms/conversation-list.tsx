import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Archive, MessagesSquare } from 'lucide-react';
import type { Conversation } from '../../src/protocol/views.ts';
import { conversationsQuery, inboxQuery } from '../hub/queries.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Spinner } from '../ui/spinner.tsx';
import { Time } from '../ui/time.tsx';
import { UnreadMark } from './unread-mark.tsx';
import { useRoom } from './use-room.ts';

export function ConversationList({ room, archived }: { room: string; archived?: boolean }) {
  const query = useInfiniteQuery(conversationsQuery(room, archived ? 'true' : undefined));
  const direct = useRoom(room).data?.kind === 'direct';
  const waiting = new Set(useQuery(inboxQuery).data?.map((item) => item.conversation));
  return (
    <Loaded query={query}>
      {({ pages }) => {
        // One that became active between two fetches is in both pages.
        const conversations = new Map(pages.flatMap((page) => page.conversations).map((each) => [each.id, each]));
        if (conversations.size === 0 && archived) {
          return (
            <EmptyState icon={Archive} title="Nothing is archived">
              An archived conversation is read-only, and can be restored.
            </EmptyState>
          );
        }
        if (conversations.size === 0) {
          return (
            <EmptyState icon={MessagesSquare} title="No conversations yet">
              {direct
                ? 'Write a message to start one.'
                : 'Mention an agent to start one. It works on your computer, and its reply appears here.'}
            </EmptyState>
          );
        }
        return (
          <>
            <ul className="space-y-0.5">
              {Array.from(conversations.values(), (each) => (
                <Row key={each.id} conversation={each} waiting={waiting.has(each.id)} />
              ))}
            </ul>
            <ShowMore query={query} tone="quiet" className="mt-1 w-full">
              Show older conversations
            </ShowMore>
          </>
        );
      }}
    </Loaded>
  );
}

function Row({ conversation, waiting }: { conversation: Conversation; waiting: boolean }) {
  const { id, room, title, agent, active, updatedAt, unread, mentions } = conversation;
  return (
    <li>
      <Link
        to="/rooms/$room/$conversation"
        params={{ room, conversation: id }}
        className="block rounded-lg px-2.5 py-2 -outline-offset-2 hover:bg-panel aria-[current]:bg-hover"
      >
        <span className="flex items-baseline gap-3">
          <span className={`flex-1 truncate text-[13px] ${unread ? 'font-bold' : 'font-medium'}`}>{title}</span>
          <Time at={updatedAt} />
        </span>
        <span className="mt-0.5 flex items-center gap-2 text-xs text-muted">
          <span className="truncate">{agent ? `@${agent.name}` : 'No agent'}</span>
          {waiting && <span className="shrink-0 font-medium text-warn">Waiting for you</span>}
          {active && !waiting && (
            <span className="flex items-center gap-1 text-accent">
              <Spinner className="size-3!" />
              Working
            </span>
          )}
          <UnreadMark unread={unread} mentions={mentions} />
        </span>
      </Link>
    </li>
  );
}
