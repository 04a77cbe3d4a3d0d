import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { describeHarnesses } from '../../src/protocol/lane-words.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import type { Agent, Device } from '../../src/protocol/views.ts';
import { useOwnDevices } from '../devices/use-own-devices.ts';
import { call } from '../hub/call.ts';
import { agentsQuery } from '../hub/queries.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { Fold } from '../ui/fold.tsx';
import { FormFoot } from '../ui/form-foot.tsx';
import { counted } from '../ui/format.ts';
import { type AgentValues, changesBetween, settingsOf, valuesOf } from './agent-values.ts';
import { DeviceField } from './device-field.tsx';
import { GrantFields } from './grant-fields.tsx';
import { ModeFields } from './mode-fields.tsx';
import { ModelFields } from './model-fields.tsx';
import { offersOf } from './offers.ts';
import { PoolField } from './pool-field.tsx';
import { ServerFields } from './server-fields.tsx';

const FOLD_TITLES = {
  brief: { withDevice: 'Charter, model and device', without: 'Charter, model and pool' },
  full: { withDevice: 'Model and device', without: 'Model and pool' },
};

interface Props {
  /** The agent to change; a new one otherwise. */
  agent?: Agent;
  devices: Device[];
  /** For a first agent: suggests a name, and folds away what has a good default. */
  brief?: boolean;
  onSaved: (agent: Agent) => void;
  onCancel?: () => void;
}

export function AgentForm({ agent, devices, brief, onSaved, onCancel }: Props) {
  const client = useQueryClient();
  const own = useOwnDevices(devices);
  const [initial] = useState(() => valuesOf(agent, own));
  const [edits, setEdits] = useState<Partial<AgentValues>>({});
  const set = (changes: Partial<AgentValues>) => setEdits({ ...edits, ...changes });
  const values = { ...initial, ...edits };
  const offers = offersOf(
    [...new Set([values.device, ...values.pool])].flatMap((id) => devices.filter((each) => each.id === id)),
  );
  // Until they are set, these follow the lanes, which may come online while the form is open.
  if (values.harnesses.length === 0)
    values.harnesses = offers.slice(0, 1).map(({ harness }) => ({ harness, model: null }));
  if (brief) values.name = edits.name ?? values.harnesses[0]?.harness.replace(/-code$/, '') ?? 'claude';
  const device = devices.find(({ id }) => id === values.device);
  // Decided once, so that the field does not move while it is in use.
  const [oneDevice] = useState(own.length <= 1 && device?.online === true);

  const save = useMutation({
    mutationFn: () =>
      agent
        ? call('PATCH /agents/:id', { id: agent.id, body: changesBetween(settingsOf(initial), settingsOf(values)) })
        : call('POST /agents', { body: settingsOf(values) }),
    onSuccess: () => client.invalidateQueries(agentsQuery),
  });

  const charter = (
    <Field label="Charter" hint="Standing instructions, given to the agent with every turn.">
      {(control) => (
        <textarea
          {...control}
          rows={3}
          maxLength={LIMITS.charterChars}
          placeholder="For example: You review pull requests. Be brief, and point to the line."
          value={values.charter}
          onChange={(event) => set({ charter: event.target.value })}
        />
      )}
    </Field>
  );
  const deviceField = (
    <DeviceField
      devices={devices}
      current={agent?.device}
      chosen={values.device}
      onChange={(id) => set({ device: id })}
    />
  );
  const pooled = values.pool.filter((id) => id !== values.device).length;
  const titles = brief ? FOLD_TITLES.brief : FOLD_TITLES.full;

  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(undefined, { onSuccess: onSaved });
      }}
    >
      <Field
        label="Name"
        hint={`Mention it as @${values.name.replace(/^@/, '').toLowerCase() || 'name'}. Letters, digits, - and _.`}
      >
        {(control) => (
          <input
            {...control}
            required
            autoCapitalize="none"
            autoComplete="off"
            spellCheck={false}
            value={values.name}
            onChange={(event) => set({ name: event.target.value })}
          />
        )}
      </Field>
      {!oneDevice && deviceField}
      <ModeFields values={values} device={device} onChange={set} />
      {!brief && charter}
      <div className="divide-y border-y *:py-2 *:open:pb-4">
        {values.mode !== 'assistant' && (
          <>
            <GrantFields values={values} device={device} onChange={set} />
            <ServerFields values={values} device={device} onChange={set} />
          </>
        )}
        <Fold
          title={oneDevice ? titles.withDevice : titles.without}
          gist={[
            describeHarnesses(values.harnesses),
            oneDevice && device?.label,
            pooled > 0 && counted(pooled, 'more device'),
          ]
            .filter(Boolean)
            .join(' · ')}
        >
          {brief && charter}
          <ModelFields values={values} offers={offers} onChange={set} />
          {oneDevice && deviceField}
          <PoolField values={values} own={own} onChange={set} />
        </Fold>
      </div>
      {!brief && (
        <label className="flex items-center gap-2">
          <input
            type="checkbox"
            checked={values.ownerOnly ?? false}
            onChange={({ target }) => set({ ownerOnly: target.checked })}
          />
          Only I can ask it
        </label>
      )}
      <p className="text-xs text-muted">Whoever asks this agent spends the model account of its device’s owner.</p>
      <FormFoot error={save.error}>
        {agent && <p className="flex-1 text-xs text-muted">Changes apply from the next turn.</p>}
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" tone="primary" busy={save.isPending}>
          {agent ? 'Save' : 'Create agent'}
        </Button>
      </FormFoot>
    </form>
  );
}
