import { codeOf, messageOf } from '../../src/protocol/failure.ts';
import { Callout, ErrorNote } from '../ui/callout.tsx';

/** A device that is offline, or keeps its sessions to itself, is not at fault. */
export function Trouble({ error, retry }: { error: unknown; retry: () => unknown }) {
  const code = codeOf(error);
  if (code !== 'history_off' && code !== 'device_offline') return <ErrorNote error={error} retry={retry} />;
  return (
    <div role="status">
      <Callout tone="info" text={messageOf(error)} />
    </div>
  );
}
