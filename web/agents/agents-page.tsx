import { usePrefetchQuery, useQuery, useQueryClient } from '@tanstack/react-query';
import { Bot, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { describeHarnesses } from '../../src/protocol/lane-words.ts';
import type { Agent } from '../../src/protocol/views.ts';
import { standingOf } from '../devices/standing.ts';
import { useOwnDevices } from '../devices/use-own-devices.ts';
import { call } from '../hub/call.ts';
import { agentsQuery, devicesQuery } from '../hub/queries.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { OpenTerminal } from '../terminals/open-terminal.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { ConfirmDialog } from '../ui/confirm-dialog.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { AgentForm } from './agent-form.tsx';

export function AgentsPage() {
  const [adding, setAdding] = useState(false);
  // Ahead of need, so that a dialog opens with its fields, and the first of them focused.
  usePrefetchQuery(devicesQuery);
  const add = (
    <Button tone="primary" icon={Plus} onClick={() => setAdding(true)}>
      New agent
    </Button>
  );
  return (
    <Page title="Agents" actions={add}>
      <PageBody>
        <Loaded query={useQuery(agentsQuery)}>
          {(agents) =>
            agents.length === 0 ? (
              <EmptyState icon={Bot} title="No agents yet">
                An agent has a name to mention, standing instructions, and a computer of yours to work on.
              </EmptyState>
            ) : (
              <div className="space-y-3">
                <ul aria-label="Agents" className="divide-y rounded-lg border">
                  {agents.map((agent) => (
                    <AgentRow key={agent.id} agent={agent} />
                  ))}
                </ul>
                <p className="text-xs text-muted">
                  Whoever asks an agent spends the model account of its device’s owner, under that provider’s terms.
                </p>
              </div>
            )
          }
        </Loaded>
      </PageBody>
      {adding && <AgentDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function AgentRow({ agent }: { agent: Agent }) {
  const { id, name, mode, harnesses, effort, cwd, device, pool, charter, problem, cautions } = agent;
  const client = useQueryClient();
  const [dialog, setDialog] = useState<'edit' | 'remove' | null>(null);
  const close = () => setDialog(null);
  const devices = useQuery(devicesQuery).data;
  const host = devices?.find((each) => each.id === device.id);
  const othersOwner = useOwnDevices(host ? [host] : []).length === 0 && host?.owner.name;
  const places = [device, ...pool].map(({ label }) => label).join(' or ');
  return (
    <li className="p-3">
      <div className="flex items-start gap-3">
        <Avatar name={name} kind="agent" />
        <div className="min-w-0 flex-1 space-y-0.5">
          <div className="flex flex-wrap items-center gap-x-2">
            <h2 className="truncate font-semibold">@{name}</h2>
            <Badge>{mode}</Badge>
            {!device.online && <AbsentDevice id={device.id} />}
          </div>
          <p className="text-xs/5 text-muted wrap-anywhere">
            {[
              describeHarnesses(harnesses),
              effort && `${effort} effort`,
              othersOwner ? `${othersOwner}’s ${places}` : places,
              cwd,
              agent.ownerOnly && 'owner only',
            ]
              .filter(Boolean)
              .join(' · ')}
          </p>
          {limitsOf(agent) && <p className="text-xs/5 text-muted wrap-anywhere">{limitsOf(agent)}</p>}
          {charter && <p className="line-clamp-2 text-[13px] wrap-anywhere">{charter}</p>}
        </div>
        {devices && !othersOwner && (
          <div className="flex">
            {cwd && device.online && (
              <OpenTerminal device={device.id} place={{ agent: id }} label={`Open a terminal for @${name}`} />
            )}
            <IconButton icon={Pencil} label={`Edit @${name}`} onClick={() => setDialog('edit')} />
            <IconButton icon={Trash2} label={`Remove @${name}`} onClick={() => setDialog('remove')} />
          </div>
        )}
      </div>
      <div role="status" className="*:mt-3">
        {problem && <Callout tone="warn" text={problem} />}
        {cautions.length > 0 && <Callout tone="info" text={cautions.join('\n')} />}
      </div>
      {dialog === 'edit' && <AgentDialog agent={agent} onClose={close} />}
      {dialog === 'remove' && (
        <ConfirmDialog
          title={`Remove @${name}?`}
          consequence="Its turns stop, and it can no longer be mentioned. Its replies stay."
          verb="Remove"
          act={() => call('DELETE /agents/:id', { id }).then(() => client.invalidateQueries(agentsQuery))}
          onClose={close}
        />
      )}
    </li>
  );
}

function AbsentDevice({ id }: { id: string }) {
  const { data: devices } = useQuery(devicesQuery);
  const device = devices?.find((each) => each.id === id);
  if (!devices || device?.online) return null;
  return <Badge tone="warn">Device {device ? standingOf(device) : 'removed'}</Badge>;
}

function limitsOf({ tools, grants, mcpServers }: Agent): string {
  const limits = [
    tools.length > 0 && `Tools: ${tools.join(', ')}`,
    grants && `Grants: ${grants.join(', ') || 'none'}`,
    mcpServers.length > 0 && `MCP: ${mcpServers.map(({ name }) => name).join(', ')}`,
  ];
  return limits.filter(Boolean).join(' · ');
}

function AgentDialog({ agent, onClose }: { agent?: Agent; onClose: () => void }) {
  return (
    <Dialog title={agent ? `Edit @${agent.name}` : 'New agent'} onClose={onClose}>
      <Loaded query={useQuery(devicesQuery)}>
        {(devices) => <AgentForm agent={agent} devices={devices} onSaved={onClose} onCancel={onClose} />}
      </Loaded>
    </Dialog>
  );
}
