import { useMutation, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { GitFork } from 'lucide-react';
import { useState } from 'react';
import { agentFor, type ForkPlan } from '../../src/protocol/fork.ts';
import { factsOf } from '../../src/protocol/harnesses.ts';
import type { NativeSession } from '../../src/protocol/history.ts';
import { visible } from '../../src/protocol/text.ts';
import { call } from '../hub/call.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, VERBATIM } from '../ui/field.tsx';
import { FormFoot } from '../ui/form-foot.tsx';
import { Loaded } from '../ui/loaded.tsx';

interface Props {
  id: string;
  session: string;
  onClose: () => void;
}

export function ContinueHere({ device, session }: { device: string; session: NativeSession }) {
  const [open, setOpen] = useState(false);
  if (session.parent) return null;
  return (
    <>
      <Button icon={GitFork} onClick={() => setOpen(true)}>
        Continue here
      </Button>
      {open && <ContinueDialog id={device} session={session.key} onClose={() => setOpen(false)} />}
    </>
  );
}

function ContinueDialog(props: Props) {
  const { id, session, onClose } = props;
  const query = useQuery({
    queryKey: ['agents', 'to continue', id, session],
    queryFn: () => call('GET /devices/:id/continue', { id, query: { session } }),
    gcTime: 0,
    retry: false,
  });
  return (
    <Dialog title="Continue here" onClose={onClose}>
      <Loaded query={query}>{(plan) => <ContinueForm {...props} plan={plan} />}</Loaded>
    </Dialog>
  );
}

function ContinueForm({ id, session, onClose, plan }: Props & { plan: ForkPlan }) {
  const navigate = useNavigate();
  const [picked, setPicked] = useState<string>();
  const [name, setName] = useState(plan.suggestion);
  const existing = picked ?? plan.agents[0]?.id;
  const forking = useMutation({
    async mutationFn() {
      const agent = existing ?? (await call('POST /agents', { body: agentFor(plan, name) })).id;
      setPicked(agent);
      return call('POST /devices/:id/continue', { id, body: { session, agent } });
    },
    onSuccess: ({ room, conversation }) =>
      navigate({ to: '/rooms/$room/$conversation', params: { room, conversation } }),
  });
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        forking.mutate();
      }}
    >
      <p className="text-[13px] text-muted wrap-anywhere">
        An agent carries on a copy of this session in {visible(plan.folder)}, in a conversation that only you can read.
        The original does not change, and its messages stay on the device.
      </p>
      {plan.agents.length > 0 ? (
        <Field label="Agent">
          {(control) => (
            <select {...control} value={existing} onChange={({ target }) => setPicked(target.value)}>
              {plan.agents.map((agent) => (
                <option key={agent.id} value={agent.id}>
                  @{agent.name}
                </option>
              ))}
            </select>
          )}
        </Field>
      ) : (
        <Field
          label="New agent"
          hint={`No agent runs ${factsOf(plan.harness).label} in this folder yet. The workspace sees its name and folder, but only you can ask it.`}
        >
          {(control) => (
            <input {...control} {...VERBATIM} required value={name} onChange={({ target }) => setName(target.value)} />
          )}
        </Field>
      )}
      <FormFoot error={forking.error}>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" tone="primary" busy={forking.isPending}>
          {plan.agents.length > 0 ? 'Continue' : 'Add agent and continue'}
        </Button>
      </FormFoot>
    </form>
  );
}
