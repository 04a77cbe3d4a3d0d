import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import type { Device } from '../../src/protocol/views.ts';
import { call } from '../hub/call.ts';
import { devicesQuery } from '../hub/queries.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { FormFoot } from '../ui/form-foot.tsx';
import { LabelField, SlotsField } from './fields.tsx';

export function EditDialog({ device, onClose }: { device: Device; onClose: () => void }) {
  const client = useQueryClient();
  const [label, setLabel] = useState(device.label);
  const [slots, setSlots] = useState(String(device.slotLimit ?? ''));
  const save = useMutation({
    mutationFn: () =>
      call('PATCH /devices/:id', { id: device.id, body: { label, slotLimit: slots ? Number(slots) : null } }),
    onSuccess: () => client.invalidateQueries(devicesQuery),
  });
  return (
    <Dialog title={`Edit ${device.label}`} onClose={onClose}>
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(undefined, { onSuccess: onClose });
        }}
      >
        <LabelField value={label} onChange={setLabel} />
        <SlotsField value={slots} onChange={setSlots} />
        <FormFoot error={save.error}>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" busy={save.isPending}>
            Save
          </Button>
        </FormFoot>
      </form>
    </Dialog>
  );
}
