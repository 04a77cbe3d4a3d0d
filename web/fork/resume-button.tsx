import { useQuery } from '@tanstack/react-query';
import { SquareTerminal } from 'lucide-react';
import { useState } from 'react';
import { call } from '../hub/call.ts';
import { devicesQuery, meQuery } from '../hub/queries.ts';
import { IconButton } from '../ui/button.tsx';
import { Command } from '../ui/command.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';

/** Only for those who have a device. */
export function ResumeButton({ conversation }: { conversation: string }) {
  const [open, setOpen] = useState(false);
  const me = useQuery(meQuery).data?.person.id;
  if (!useQuery(devicesQuery).data?.some(({ owner }) => owner.id === me)) return null;
  return (
    <>
      <IconButton icon={SquareTerminal} label="Resume in a shell" onClick={() => setOpen(true)} />
      {open && (
        <Dialog title="Resume in a shell" onClose={() => setOpen(false)}>
          <Commands id={conversation} />
        </Dialog>
      )}
    </>
  );
}

function Commands({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ['resume', id],
    queryFn: async () => (await call('GET /conversations/:id/resume', { id })).commands,
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(commands) => (
        <div className="space-y-4 text-[13px]">
          {commands.map(({ agent, device, command }) => (
            <div key={agent.id + device.id} className="space-y-1.5">
              <p className="font-medium wrap-anywhere">
                @{agent.name}, on {device.label}
              </p>
              <Command text={command} />
            </div>
          ))}
          <p className="text-muted">
            {commands.length > 0
              ? "It starts Claude Code, Codex or OpenCode on a copy of the session, with your own login and settings, outside Gangway's sandbox. What you say there does not come back here."
              : 'No turn of this conversation has run on a device of yours.'}
          </p>
        </div>
      )}
    </Loaded>
  );
}
