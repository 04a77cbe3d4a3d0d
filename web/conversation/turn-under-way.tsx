import { Clock } from 'lucide-react';
import { ProgressLine } from '../jobs/progress.tsx';
import { WithCommands } from '../ui/command.tsx';
import { Spinner } from '../ui/spinner.tsx';
import { Ticking } from '../ui/time.tsx';
import { StopButton } from './stop-button.tsx';
import type { ReplyTurn } from './use-progress.ts';

/** Meant for those who read the reason in a shell. */
const WHERE_TO_ANSWER = /,? in the app or through `gangway inbox`/;

export function TurnUnderWay({ turn }: { turn: ReplyTurn }) {
  const { status, reason, progress, startedAt, createdAt } = turn;
  const label = status === 'queued' ? 'Queued' : status === 'waiting' ? 'Waiting' : 'Working';
  return (
    <div className="flex flex-wrap items-center gap-2 text-[13px] text-muted">
      {reason ? <Clock className="size-3.5 shrink-0 text-warn" /> : <Spinner className="text-accent" />}
      <div className="min-w-0 flex-1">
        <p className="wrap-anywhere">{reason ? <WithCommands text={reason.replace(WHERE_TO_ANSWER, '')} /> : label}</p>
        {progress && <ProgressLine progress={progress} />}
      </div>
      <Ticking since={startedAt ?? createdAt} />
      <StopButton turns={[turn.id]}>Stop</StopButton>
    </div>
  );
}
