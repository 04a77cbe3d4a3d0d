import { useQuery } from '@tanstack/react-query';
import { inboxQuery } from '../hub/queries.ts';
import { peerQuestionsQuery } from '../peers/queries.ts';

/** What agents and hand-run sessions have asked of the viewer. */
export function useWaitingCount(): number {
  const items = useQuery(inboxQuery).data?.length ?? 0;
  return items + (useQuery(peerQuestionsQuery).data?.length ?? 0);
}
