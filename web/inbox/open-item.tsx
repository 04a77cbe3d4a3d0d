import { useMutation, useQueryClient } from '@tanstack/react-query';
import { MessageCircleQuestion, ShieldQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Answer } from '../../src/protocol/events.ts';
import { visible } from '../../src/protocol/text.ts';
import type { InboxItem } from '../../src/protocol/views.ts';
import { call } from '../hub/call.ts';
import { inboxItemQuery } from '../hub/queries.ts';
import { keysChangedBy, refresh } from '../hub/query-client.ts';
import { ErrorNote } from '../ui/callout.tsx';
import { Ticking } from '../ui/time.tsx';
import { ApprovalDetails } from './approval-details.tsx';
import { ApprovalForm } from './approval-form.tsx';
import { ItemCard } from './item-card.tsx';
import { QuestionForm } from './question-form.tsx';
import { WaitingFor } from './waiting-for.tsx';

export function OpenItem({ item, link }: { item: InboxItem; link?: ReactNode }) {
  const client = useQueryClient();
  const answer = useMutation({
    mutationFn: (body: Answer) => call('POST /inbox/:id/answer', { id: item.id, body }),
    onSuccess: (settled) => client.setQueryData(inboxItemQuery(item.id).queryKey, settled),
    // Also after a refusal: if it was settled elsewhere, that outcome takes this form's place.
    onSettled() {
      for (const key of keysChangedBy({ what: 'inbox', item: item.id })) refresh(client, key);
    },
  });
  const form = { pending: answer.isPending ? answer.variables : undefined, onAnswer: answer.mutate };
  return (
    <ItemCard
      label={`${item.kind === 'approval' ? 'Approval' : 'Question'} from ${item.agent.name}`}
      icon={item.kind === 'approval' ? ShieldQuestion : MessageCircleQuestion}
      title={`@${item.agent.name} ${item.kind === 'approval' ? `wants to use ${visible(item.tool)}` : 'has a question'}`}
      about={
        <>
          Requested by {item.requester.name} · expires in <Ticking until={item.expiresAt} />
          {link && <> · {link}</>}
        </>
      }
    >
      <fieldset disabled={!item.canAnswer && item.kind === 'question'} className="min-w-0 space-y-3 p-3">
        {item.kind === 'approval' ? (
          <>
            <ApprovalDetails approval={item} />
            {item.canAnswer && <ApprovalForm covers={item.covers} {...form} />}
          </>
        ) : (
          <QuestionForm question={item} {...form} />
        )}
        {!item.canAnswer && <WaitingFor item={item} />}
        <ErrorNote error={answer.error} />
      </fieldset>
    </ItemCard>
  );
}
