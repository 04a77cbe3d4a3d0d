import { useQuery } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import type { PeerQuestion } from '../../src/protocol/peers.ts';
import type { InboxItem } from '../../src/protocol/views.ts';
import { inboxQuery } from '../hub/queries.ts';
import { OpenQuestion } from '../peers/open-question.tsx';
import { peerQuestionsQuery } from '../peers/queries.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ConversationLink } from './conversation-link.tsx';
import { OpenItem } from './open-item.tsx';

export function InboxPage() {
  const asked = useQuery(peerQuestionsQuery);
  return (
    <Page title="Waiting for you">
      <PageBody>
        <Loaded query={useQuery(inboxQuery)}>
          {(items) => <Loaded query={asked}>{(questions) => <Items items={[...items, ...questions]} />}</Loaded>}
        </Loaded>
      </PageBody>
    </Page>
  );
}

function Items({ items }: { items: (InboxItem | PeerQuestion)[] }) {
  if (items.length === 0) {
    return (
      <EmptyState icon={Inbox} title="Nothing is waiting for you">
        When an agent needs an approval or has a question, it appears here and in its conversation.
      </EmptyState>
    );
  }
  // Oldest first, so that a new item never lands under a pointer on its way to Allow.
  const ordered = items.toSorted((a, b) => a.createdAt - b.createdAt);
  return (
    <div className="space-y-4">
      {ordered.map((item) =>
        'peer' in item ? (
          <OpenQuestion key={item.id} question={item} />
        ) : (
          <OpenItem
            key={item.id}
            item={item}
            link={<ConversationLink room={item.room} conversation={item.conversation} />}
          />
        ),
      )}
    </div>
  );
}
