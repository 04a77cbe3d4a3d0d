import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import type { Device } from '../../src/protocol/views.ts';
import { call } from '../hub/call.ts';
import { devicesQuery } from '../hub/queries.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { ConfirmDialog } from '../ui/confirm-dialog.tsx';
import { EditDialog } from './edit-dialog.tsx';
import { PairDialog } from './pair-dialog.tsx';

const ACTION = { tone: 'quiet', className: 'px-2!' } as const;

export function DeviceActions({ device }: { device: Device }) {
  const { id, label, kind, active } = device;
  const client = useQueryClient();
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<'edit' | 'pair' | 'deactivate' | 'remove' | null>(null);
  const close = () => setDialog(null);
  const reload = () => client.invalidateQueries(devicesQuery);
  const setActive = (active: boolean) => call('PATCH /devices/:id', { id, body: { active } }).then(reload);
  const reactivate = useMutation({ mutationFn: () => setActive(true) });
  return (
    <div className="p-1">
      <div className="flex flex-wrap">
        <Button {...ACTION} onClick={() => setDialog('edit')}>
          Edit
        </Button>
        {device.online && (
          <Button {...ACTION} onClick={() => navigate({ to: '/terminals', search: { device: id } })}>
            Open a terminal
          </Button>
        )}
        {kind === 'paired' && (
          <>
            {active ? (
              <Button {...ACTION} onClick={() => setDialog('deactivate')}>
                Deactivate
              </Button>
            ) : (
              <Button {...ACTION} busy={reactivate.isPending} onClick={() => reactivate.mutate()}>
                Reactivate
              </Button>
            )}
            {active && (
              <Button {...ACTION} onClick={() => setDialog('pair')}>
                Pair again
              </Button>
            )}
            <Button tone="quiet" className="px-2! sm:ml-auto" onClick={() => setDialog('remove')}>
              Remove
            </Button>
          </>
        )}
      </div>
      <ErrorNote error={reactivate.error} />
      {dialog === 'edit' && <EditDialog device={device} onClose={close} />}
      {dialog === 'pair' && <PairDialog device={device} onClose={close} />}
      {dialog === 'deactivate' && (
        <ConfirmDialog
          title={`Deactivate ${label}?`}
          consequence="Its running turns stop, and new ones wait until you reactivate it. It stays paired."
          verb="Deactivate"
          act={() => setActive(false)}
          onClose={close}
        />
      )}
      {dialog === 'remove' && (
        <ConfirmDialog
          title={`Remove ${label}?`}
          consequence="Its turns stop, and it can no longer connect. Its agents stay, for you to move to another device. Nothing on that computer is erased."
          verb="Remove"
          act={() => call('DELETE /devices/:id', { id }).then(reload)}
          onClose={close}
        />
      )}
    </div>
  );
}
