import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import type { CallOptions } from '../../src/protocol/client.ts';
import { call, newKey } from '../hub/call.ts';
import { refresh } from '../hub/query-client.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { CONTROL } from '../ui/field.tsx';

export type Address = Omit<CallOptions<'POST /mail'>['body'], 'text'>;

export function MailBox({ address }: { address: Address }) {
  const client = useQueryClient();
  // The key changes with the text, so sending again after a lost answer stores it once.
  const [draft, setDraft] = useState(() => ({ text: '', key: newKey() }));
  const send = useMutation({
    mutationFn: ({ text, key }: typeof draft) =>
      call('POST /mail', { body: { ...address, text }, idempotencyKey: key }),
    onSuccess(_, sent) {
      setDraft((now) => (now.key === sent.key ? { text: '', key: newKey() } : now));
      refresh(client, ['peers']);
    },
  });
  const label = `Write to this ${address.subAgent ? 'sub-agent' : 'session'}`;
  const empty = !draft.text.trim();
  const submit = () => empty || send.isPending || send.mutate(draft);
  return (
    <div className="space-y-2">
      <ErrorNote error={send.error} />
      <div className="flex items-end gap-2">
        <textarea
          aria-label={label}
          placeholder={label}
          rows={1}
          value={draft.text}
          onChange={({ target }) => setDraft({ text: target.value, key: newKey() })}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            submit();
          }}
          className={`${CONTROL} field-sizing-content max-h-32 min-h-8! min-w-0 resize-none py-1! text-[13px] pointer-coarse:min-h-10! pointer-coarse:py-2!`}
        />
        <Button tone="primary" disabled={empty} busy={send.isPending} onClick={submit}>
          Send
        </Button>
      </div>
    </div>
  );
}
