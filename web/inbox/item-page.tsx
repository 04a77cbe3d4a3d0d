import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { codeOf } from '../../src/protocol/failure.ts';
import { inboxItemQuery } from '../hub/queries.ts';
import { NotFound } from '../shell/dead-ends.tsx';
import { Page, PageBody } from '../shell/page.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ConversationLink } from './conversation-link.tsx';
import { OpenItem } from './open-item.tsx';
import { SettledItem } from './settled-item.tsx';
import { useWaitingCount } from './use-waiting-count.ts';

/** Where a tap on a notification leads, also when the item has been settled since. */
export function ItemPage() {
  const { item: id } = useParams({ from: '/app/inbox/$item' });
  const query = useQuery(inboxItemQuery(id));
  const others = useWaitingCount() - Number(query.data?.state === 'open' && query.data.canAnswer);
  if (codeOf(query.error) === 'not_found') return <NotFound />;
  return (
    <Page title={query.data?.kind === 'question' ? 'Question' : 'Approval'}>
      <PageBody>
        <Loaded query={query}>
          {(item) => (
            <div className="space-y-4">
              {item.state === 'open' ? <OpenItem key={id} item={item} /> : <SettledItem item={item} unfolded />}
              <p className="flex justify-between text-[13px]">
                <ConversationLink room={item.room} conversation={item.conversation} />
                {others > 0 && (
                  <Link to="/inbox" className="text-accent underline underline-offset-2">
                    {others} more waiting
                  </Link>
                )}
              </p>
            </div>
          )}
        </Loaded>
      </PageBody>
    </Page>
  );
}
