import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import type { Retention as Days } from '../../src/protocol/operations.ts';
import { call } from '../hub/call.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { Field } from '../ui/field.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { SaveDialog } from './save-dialog.tsx';

const FIELDS = [
  { key: 'eventDays', label: 'Raw events of ended turns' },
  { key: 'auditDays', label: 'Audit entries' },
  { key: 'conversationDays', label: 'Idle conversations' },
] as const;

const KEY = ['retention'];

export function Retention() {
  const query = useQuery({ queryKey: KEY, queryFn: () => call('GET /retention', {}) });
  const [editing, setEditing] = useState(false);
  return (
    <Loaded query={query}>
      {(days) => (
        <div className="space-y-3">
          <dl className="grid gap-3 sm:grid-cols-3">
            {FIELDS.map(({ key, label }) => (
              <div key={key}>
                <dt className="text-[13px] text-muted">{label}</dt>
                <dd>{days[key] ? `${days[key]} ${days[key] === 1 ? 'day' : 'days'}` : 'Forever'}</dd>
              </div>
            ))}
          </dl>
          {days.mayChange && <Button onClick={() => setEditing(true)}>Change retention</Button>}
          {editing && <RetentionDialog days={days} onClose={() => setEditing(false)} />}
        </div>
      )}
    </Loaded>
  );
}

function RetentionDialog({ days, onClose }: { days: Days; onClose: () => void }) {
  const client = useQueryClient();
  const [edits, setEdits] = useState<Partial<Record<keyof Days, string>>>({});
  async function save(): Promise<void> {
    const body = Object.fromEntries(Object.entries(edits).map(([key, text]) => [key, text ? Number(text) : null]));
    client.setQueryData(KEY, { ...(await call('PATCH /retention', { body })), mayChange: true });
  }
  return (
    <SaveDialog title="Retention" verb="Save" save={save} onClose={onClose}>
      {FIELDS.map(({ key, label }) => (
        <Field key={key} label={`${label}, in days`}>
          {(control) => (
            <input
              {...control}
              type="number"
              min={1}
              placeholder="Forever"
              value={edits[key] ?? days[key] ?? ''}
              onChange={({ target }) => setEdits({ ...edits, [key]: target.value })}
            />
          )}
        </Field>
      ))}
      <Callout
        tone="info"
        text="Within the hour, what is older is deleted for good, in every workspace. A conversation takes its jobs and attachments with it."
      />
    </SaveDialog>
  );
}
