import { useQuery } from '@tanstack/react-query';
import { Link, useLocation, useNavigate, useParams } from '@tanstack/react-router';
import { SquarePen } from 'lucide-react';
import { useEffect, useRef, useState, useSyncExternalStore } from 'react';
import { codeOf, messageOf } from '../../src/protocol/failure.ts';
import { isFinal } from '../../src/protocol/parts.ts';
import { Composer } from '../composer/composer.tsx';
import { call } from '../hub/call.ts';
import { conversationQuery, meQuery } from '../hub/queries.ts';
import { switchWorkspace } from '../hub/workspace.ts';
import { JobOrigin } from '../jobs/job-origin.tsx';
import { useJobs } from '../jobs/use-jobs.ts';
import { ConversationList } from '../rooms/conversation-list.tsx';
import { NotFound } from '../shell/dead-ends.tsx';
import { Page } from '../shell/page.tsx';
import { TaskBanner } from '../tasks/task-banner.tsx';
import { IconButton } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { ArchivedNote, ConversationActions } from './conversation-actions.tsx';
import { HeaderProgress } from './header-progress.tsx';
import { MessageList, type MessageListHandle } from './message-list.tsx';
import { StopButton } from './stop-button.tsx';
import { useTimeline } from './use-timeline.ts';

export function ConversationPage() {
  const { room, conversation } = useParams({ from: '/app/rooms/$room/$conversation' });
  const navigate = useNavigate();
  const at = useLocation({ select: ({ searchStr }) => positionIn(searchStr) });
  const { data } = useQuery({ queryKey: ['rooms', 'one', room], queryFn: () => call('GET /rooms/:id', { id: room }) });
  const roomName = data ? `${data.kind === 'direct' ? '' : '#'}${data.name}` : 'Room';
  return (
    <>
      <nav aria-label="Conversations" className="flex w-72 shrink-0 flex-col border-r max-xl:hidden">
        <div className="flex h-12 shrink-0 items-center justify-between border-b pr-2.5 pl-4.5">
          <span className="truncate font-semibold">{roomName}</span>
          <IconButton
            icon={SquarePen}
            label="New conversation"
            onClick={() => navigate({ to: '/rooms/$room', params: { room } })}
          />
        </div>
        <div className="overflow-y-auto p-2">
          <ConversationList room={room} />
        </div>
      </nav>
      <OpenConversation
        key={`${conversation} ${at}`}
        at={at}
        id={conversation}
        room={room}
        roomName={roomName}
        roomArchived={data?.archived ?? false}
      />
    </>
  );
}

function positionIn(search: string): number | undefined {
  const at = new URLSearchParams(search).get('at') ?? '';
  return /^[1-9]\d{0,8}$/.test(at) ? Number(at) : undefined;
}

interface Props {
  id: string;
  /** The position of the message to open at. */
  at: number | undefined;
  room: string;
  roomName: string;
  roomArchived: boolean;
}

function OpenConversation({ id, at, room, roomName, roomArchived }: Props) {
  const { data: conversation, error, isPending, isStale } = useQuery(conversationQuery(id));
  const [fresh, setFresh] = useState(false);
  if (conversation && !isStale && !fresh) setFresh(true);
  const timeline = useTimeline(id, at);
  const { messages = [] } = useSyncExternalStore(timeline.state.subscribe, timeline.state.get);
  const jobs = useJobs(conversation, messages[0]?.createdAt);
  const list = useRef<MessageListHandle>(null);

  const current = useQuery(meQuery).data?.workspaces[0]?.id;
  const elsewhere = conversation && conversation.workspace !== current ? conversation.workspace : undefined;
  useEffect(() => {
    if (elsewhere) switchWorkspace(elsewhere, location.pathname + location.search);
  }, [elsewhere]);

  if (codeOf(error) === 'not_found') return <NotFound />;
  const underWay = messages.flatMap(({ turn }) => (turn && !isFinal(turn.status) ? [turn.id] : []));
  return (
    <Page
      title={conversation?.title ?? 'Conversation'}
      parent={
        <Link
          to="/rooms/$room"
          params={{ room }}
          className="max-w-1/3 shrink-0 truncate rounded py-1 text-muted after:ml-2 after:content-['/'] hover:text-ink xl:hidden"
        >
          {roomName}
        </Link>
      }
      actions={
        <>
          <HeaderProgress messages={messages} jobs={jobs.byTurn} />
          {underWay.length > 0 && <StopButton turns={underWay}>{underWay.length > 1 ? 'Stop all' : 'Stop'}</StopButton>}
          {conversation && <ConversationActions conversation={conversation} />}
        </>
      }
    >
      {jobs.own && <JobOrigin job={jobs.own} />}
      {conversation && <TaskBanner conversation={id} />}
      <MessageList ref={list} timeline={timeline} conversation={fresh ? conversation : undefined} jobs={jobs.byTurn} />
      <div className="mx-auto w-full max-w-3xl space-y-2 px-2 pb-2 sm:px-4 sm:pb-4">
        <ErrorNote error={jobs.error && `The jobs did not load. ${messageOf(jobs.error)}`} retry={jobs.refetch} />
        {conversation?.archived && <ArchivedNote id={id} withRoom={roomArchived} />}
        {!isPending && !conversation?.archived && (
          <Composer
            place={{ kind: 'conversation', id, agent: conversation?.agent?.id }}
            onSent={({ message }) => {
              void timeline.changed(message);
              void list.current?.showLatest();
            }}
          />
        )}
      </div>
    </Page>
  );
}
