import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { useState } from 'react';
import { call } from '../hub/call.ts';
import { devicesQuery, meQuery } from '../hub/queries.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Section } from '../ui/section.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { SendDialog } from './send-dialog.tsx';
import { TransferRow } from './transfer-row.tsx';

export function Transfers() {
  const query = useInfiniteQuery({
    queryKey: ['transfers'],
    queryFn: ({ pageParam }) => call('GET /transfers', { query: { before: pageParam, limit: 10 } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
  });
  const me = useQuery(meQuery).data?.person.id;
  const devices = useQuery(devicesQuery).data?.filter(({ owner }) => owner.id === me);
  const [sending, setSending] = useState(false);
  return (
    <Section title="Transfers" about="Files between your own devices. They pass through the hub, which keeps no copy.">
      <Loaded query={query}>
        {({ pages }) => (
          <ul className="divide-y rounded-lg border text-[13px]">
            {pages[0]?.transfers.length === 0 && (
              <li className="p-3 text-muted">
                No transfers yet.{devices && devices.length < 2 && ' Pair a second device to send it files.'}
              </li>
            )}
            {pages.flatMap(({ transfers }) =>
              transfers.map((transfer) => (
                <TransferRow key={transfer.id} transfer={transfer} onChanged={query.refetch} />
              )),
            )}
          </ul>
        )}
      </Loaded>
      <div className="flex flex-wrap items-center gap-2">
        <Button icon={Send} disabled={!devices || devices.length < 2} onClick={() => setSending(true)}>
          Send a file
        </Button>
        <ShowMore query={query} tone="quiet" />
      </div>
      {sending && devices && <SendDialog devices={devices} onSent={query.refetch} onClose={() => setSending(false)} />}
    </Section>
  );
}
