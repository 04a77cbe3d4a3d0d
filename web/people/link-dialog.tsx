import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { HostWarning } from '../devices/loopback-warning.tsx';
import { Button } from '../ui/button.tsx';
import { Command } from '../ui/command.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { FormFoot } from '../ui/form-foot.tsx';
import { Time } from '../ui/time.tsx';

interface Props {
  title: string;
  make: () => Promise<{ url: string; expiresAt: number }>;
  onClose: () => void;
  children: ReactNode;
}

/** Makes a one-use link, and shows it this once. */
export function LinkDialog({ title, make, onClose, children }: Props) {
  const { data: link, error, isPending, mutate } = useMutation({ mutationFn: make, gcTime: 0 });
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="space-y-4">
        {link ? (
          <div role="status" className="space-y-3">
            <p className="*:[time]:text-[length:inherit] *:[time]:text-ink">
              Copy this link now, and send it privately. It works once, until <Time at={link.expiresAt} />.
            </p>
            <Command text={link.url} label="Copy link" />
            <HostWarning host={new URL(link.url).hostname} next="make a new link" />
          </div>
        ) : (
          children
        )}
        <FormFoot error={error}>
          {!link && <Button onClick={onClose}>Cancel</Button>}
          <Button tone="primary" busy={isPending} onClick={link ? onClose : () => mutate()}>
            {link ? 'Done' : 'Make link'}
          </Button>
        </FormFoot>
      </div>
    </Dialog>
  );
}
