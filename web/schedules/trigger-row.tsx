import { useMutation, useQuery } from '@tanstack/react-query';
import { Pause, Pencil, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { visible } from '../../src/protocol/text.ts';
import type { Trigger } from '../../src/protocol/triggers.ts';
import { call } from '../hub/call.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { ConfirmDialog } from '../ui/confirm-dialog.tsx';
import { FoldButton } from '../ui/fold-button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { FiringLine } from './firing-line.tsx';
import { firingsQuery, type Kind } from './queries.ts';

interface Props {
  kind: Kind;
  trigger: Trigger;
  /** A button that only this kind has, for the maker. */
  action: ReactNode;
  /** Shown once it is unfolded. */
  details?: ReactNode;
  onEdit: () => void;
  children: ReactNode;
}

export function TriggerRow({ kind, trigger, action, details, onEdit, children }: Props) {
  const { id, name, agent, room, maker, text, grants, task, paused, may, last } = trigger;
  const [unfolded, setUnfolded] = useState(false);
  const [removing, setRemoving] = useState(false);
  const toggle = useMutation({ mutationFn: () => call(`PATCH /${kind}s/:id`, { id, body: { paused: !paused } }) });
  return (
    <li className="space-y-1.5 p-3">
      <div className="flex items-center gap-1">
        <FoldButton
          open={unfolded}
          onClick={() => setUnfolded(!unfolded)}
          className="flex min-h-7 min-w-0 flex-1 items-center gap-1.5 rounded text-left font-medium"
        >
          <span className="min-w-0 wrap-anywhere">{name}</span>
          {paused && <Badge tone="warn">Paused</Badge>}
        </FoldButton>
        {may === 'change' && action}
        {(may === 'change' || (may === 'stop' && !paused)) && (
          <IconButton
            icon={paused ? Play : Pause}
            label={`${paused ? 'Resume' : 'Pause'} ${name}`}
            onClick={() => toggle.mutate()}
          />
        )}
        {may === 'change' && <IconButton icon={Pencil} label={`Change ${name}`} onClick={onEdit} />}
        {may !== 'see' && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />}
      </div>
      <div className="space-y-1.5 pl-5">
        <p className="text-muted wrap-anywhere">
          {task ? 'Adds a task for' : 'Asks'} @{agent.name} in #{room.name} for {maker.name}
          {task?.repo && `, on ${visible(task.repo)}`}
          {grants && `, with grants: ${grants.join(', ') || 'none'}`}
        </p>
        {children}
        <ErrorNote error={toggle.error} />
        {unfolded ? (
          <div className="space-y-3 pt-1.5">
            <p className="border-l-2 pl-3 whitespace-pre-wrap wrap-anywhere">{visible(text)}</p>
            {details}
            <Firings kind={kind} trigger={trigger} />
          </div>
        ) : (
          last && <FiringLine firing={last} room={room.id} />
        )}
      </div>
      {removing && (
        <ConfirmDialog
          title={`Remove the ${kind} ${name}?`}
          consequence="It starts no more turns. Its conversations stay."
          verb="Remove"
          act={() => call(`DELETE /${kind}s/:id`, { id })}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

function Firings({ kind, trigger }: Pick<Props, 'kind' | 'trigger'>) {
  const query = useQuery(firingsQuery(kind, trigger.id));
  return (
    <div className="space-y-1.5">
      <h3 className="font-medium">Recent {kind === 'schedule' ? 'runs' : 'deliveries'}</h3>
      <Loaded query={query}>
        {(firings) =>
          firings.length === 0 ? (
            <p className="text-muted">None yet.</p>
          ) : (
            firings.map((firing) => <FiringLine key={firing.id} firing={firing} room={trigger.room.id} />)
          )
        }
      </Loaded>
    </div>
  );
}
