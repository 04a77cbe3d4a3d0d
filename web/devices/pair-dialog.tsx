import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import type { Device } from '../../src/protocol/views.ts';
import { call } from '../hub/call.ts';
import { devicesQuery } from '../hub/queries.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { FormFoot } from '../ui/form-foot.tsx';
import { LabelField } from './fields.tsx';
import { PairingSteps } from './pairing-steps.tsx';

/** Pairs `device` again, or else a new one. */
export function PairDialog({ device, onClose }: { device?: Device; onClose: () => void }) {
  const client = useQueryClient();
  const [label, setLabel] = useState('');
  const pair = useMutation({
    mutationFn: () =>
      device ? call('POST /devices/:id/pairing', { id: device.id }) : call('POST /devices', { body: { label } }),
    gcTime: 0,
    // Awaited: in a list from before this string, a device that is online would seem to have used it.
    onSuccess: () => client.invalidateQueries(devicesQuery),
  });
  const paired = pair.data?.device ?? device;
  return (
    <Dialog title={paired ? `Pair ${paired.label}` : 'Add a device'} onClose={onClose}>
      {pair.data ? (
        <PairingSteps {...pair.data} onClose={onClose} />
      ) : (
        <form
          className="space-y-4"
          onSubmit={(event) => {
            event.preventDefault();
            pair.mutate();
          }}
        >
          {device ? (
            <p>
              A new pairing string replaces any unused one. If the device is paired, it keeps working until the new
              string is used. Its agents and settings stay.
            </p>
          ) : (
            <LabelField value={label} onChange={setLabel} />
          )}
          <FormFoot error={pair.error}>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" tone="primary" busy={pair.isPending}>
              Make pairing string
            </Button>
          </FormFoot>
        </form>
      )}
    </Dialog>
  );
}
