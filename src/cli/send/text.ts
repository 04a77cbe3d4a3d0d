import { progressText } from '../../protocol/transfer-words.ts';
import type { Transfer } from '../../protocol/transfers.ts';

export function detailText(transfer: Transfer): string {
  return transfer.endedAt ? (transfer.landedAt ?? transfer.reason ?? '') : progressText(transfer);
}

export function outcomeText({ id, name, to, state, reason, landedAt }: Transfer): string {
  if (state === 'done') return `${name} is on ${to.name}, at ${landedAt}`;
  if (state === 'failed') return `${name} was not sent. ${reason}`;
  if (state === 'cancelled') return `The transfer of ${name} was cancelled.`;
  return `${name} is on its way to ${to.name}, as ${id}. See \`gangway send --list\`.`;
}
