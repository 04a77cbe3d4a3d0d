import { useMutation } from '@tanstack/react-query';
import { RotateCw, X } from 'lucide-react';
import { sizeText } from '../../src/protocol/text.ts';
import { progressText } from '../../src/protocol/transfer-words.ts';
import type { Transfer } from '../../src/protocol/transfers.ts';
import { call } from '../hub/call.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { WithCommands } from '../ui/command.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Time } from '../ui/time.tsx';
import { Bar } from '../usage/bar.tsx';

const BADGES = {
  waiting: ['plain', 'Waiting'],
  sending: ['accent', 'Sending'],
  checking: ['accent', 'Checking'],
  done: ['good', 'Done'],
  failed: ['warn', 'Failed'],
  cancelled: ['plain', 'Cancelled'],
} as const;

export function TransferRow({ transfer, onChanged }: { transfer: Transfer; onChanged: () => Promise<unknown> }) {
  const { id, name, path, from, to, state, reason, size, bytes, landedAt, createdAt, endedAt } = transfer;
  const action = useMutation({
    mutationFn: () =>
      endedAt
        ? call('POST /transfers', { body: { from: from.id, to: to.id, path } })
        : call('POST /transfers/:id/cancel', { id }),
    onSuccess: () => onChanged(),
  });
  const [tone, word] = BADGES[state];
  return (
    <li className="space-y-1.5 p-3 wrap-anywhere">
      <div className="flex min-h-7 items-center gap-2">
        <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
          <span className="font-medium" title={path}>
            {name}
          </span>
          <span className="text-muted">
            {from.name} to {to.name}
            {size !== null && `, ${sizeText(size)}`}
          </span>
          <Badge tone={tone}>{word}</Badge>
        </p>
        <Time at={createdAt} />
        {landedAt ? (
          <CopyButton text={landedAt} label={`Copy the path of ${name}`} />
        ) : (
          <IconButton
            icon={endedAt ? RotateCw : X}
            label={`${endedAt ? 'Retry' : 'Cancel'} ${name}`}
            onClick={() => action.isPending || action.mutate()}
          />
        )}
      </div>
      {!endedAt && <Bar share={size ? bytes / size : 0} />}
      {!endedAt && <p className="text-xs text-muted tabular-nums">{progressText(transfer)}</p>}
      {landedAt && <p className="font-mono text-xs text-muted">{landedAt}</p>}
      {state === 'failed' && reason && (
        <p className="text-xs text-warn">
          <WithCommands text={reason} />
        </p>
      )}
      <ErrorNote error={action.error} />
    </li>
  );
}
