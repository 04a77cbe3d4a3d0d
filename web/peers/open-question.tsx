import { useMutation, useQueryClient } from '@tanstack/react-query';
import { MessageCircleQuestion } from 'lucide-react';
import { asQuestion } from '../../src/protocol/peer-words.ts';
import type { PeerQuestion } from '../../src/protocol/peers.ts';
import { call } from '../hub/call.ts';
import { refresh } from '../hub/query-client.ts';
import { ItemCard } from '../inbox/item-card.tsx';
import { QuestionForm } from '../inbox/question-form.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { Ticking } from '../ui/time.tsx';

export function OpenQuestion({ question }: { question: PeerQuestion }) {
  const { id, peer, expiresAt } = question;
  const client = useQueryClient();
  const answer = useMutation({
    mutationFn: (body: { text: string }) => call('POST /peer-questions/:id/answer', { id, body }),
    onSettled: () => refresh(client, ['peers']),
  });
  return (
    <ItemCard
      label={`Question from ${peer.name}`}
      icon={MessageCircleQuestion}
      title={`${peer.name} has a question`}
      about={
        <>
          Your session on {peer.device.name} · expires in <Ticking until={expiresAt} />
        </>
      }
    >
      <div className="space-y-3 p-3">
        <QuestionForm
          question={asQuestion(question)}
          pending={answer.isPending ? answer.variables : undefined}
          onAnswer={(given) => 'text' in given && answer.mutate(given)}
        />
        <ErrorNote error={answer.error} />
      </div>
    </ItemCard>
  );
}
