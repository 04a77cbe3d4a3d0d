import { useState } from 'react';
import { Failure } from '../../src/protocol/failure.ts';
import type { Device } from '../../src/protocol/views.ts';
import { call } from '../hub/call.ts';
import { SaveDialog } from '../settings/save-dialog.tsx';
import { Field, VERBATIM } from '../ui/field.tsx';

interface Props {
  /** At least two. */
  devices: Device[];
  onSent: () => Promise<unknown>;
  onClose: () => void;
}

export function SendDialog({ devices, onSent, onClose }: Props) {
  const [from, setFrom] = useState((devices.find(({ online }) => online) ?? devices[0])?.id ?? '');
  const [chosen, setChosen] = useState('');
  const [path, setPath] = useState('');
  const others = devices.filter(({ id }) => id !== from);
  const to = (others.find(({ id }) => id === chosen) ?? others[0])?.id ?? '';
  const folders = devices.find(({ id }) => id === from)?.ceiling?.folders ?? [];
  const hint =
    folders.length > 0
      ? `Its whole path, in an allowed folder: ${folders.slice(0, 3).join(', ')}${folders.length > 3 ? ', …' : ''}`
      : 'That device allows no folder yet. Run “gangway allow DIR” there.';

  async function save() {
    const { state, reason } = await call('POST /transfers', { body: { from, to, path: path.trim() } });
    await onSent();
    if (state === 'failed') throw new Failure('failed', reason ?? '');
  }

  return (
    <SaveDialog title="Send a file" verb="Send" save={save} onClose={onClose}>
      <div className="grid gap-4 sm:grid-cols-2">
        <DeviceField label="From" devices={devices} value={from} onChange={setFrom} />
        <DeviceField label="To" devices={others} value={to} onChange={setChosen} />
      </div>
      <div className="wrap-anywhere">
        <Field label="File" hint={hint}>
          {(control) => (
            <input {...control} {...VERBATIM} required value={path} onChange={({ target }) => setPath(target.value)} />
          )}
        </Field>
      </div>
    </SaveDialog>
  );
}

function DeviceField(props: { label: string; devices: Device[]; value: string; onChange: (id: string) => void }) {
  return (
    <Field label={props.label}>
      {(control) => (
        <select {...control} value={props.value} onChange={({ target }) => props.onChange(target.value)}>
          {props.devices.map(({ id, label, online }) => (
            <option key={id} value={id}>
              {online ? label : `${label} (offline)`}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
