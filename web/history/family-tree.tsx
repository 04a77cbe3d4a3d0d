import type { NativeSession } from '../../src/protocol/history.ts';
import { Time } from '../ui/time.tsx';
import { titleOf } from './session-marks.tsx';
import type { Source } from './source.ts';

interface Props {
  family: NativeSession[];
  /** Those to list, each with its sub-agents below it. */
  sessions: NativeSession[];
  current: string;
  source: Source;
}

export function FamilyTree({ sessions, ...shared }: Props) {
  const { family, current, source } = shared;
  return (
    <ul>
      {sessions.map((session) => {
        const children = family.filter(({ parent }) => parent === session.key);
        const look = session.key === current ? 'bg-hover font-medium' : 'text-muted';
        return (
          <li key={session.key}>
            <source.Link
              session={session.key}
              className={`flex h-7 items-center gap-2 rounded-md px-2 text-[13px] -outline-offset-2 hover:bg-hover pointer-coarse:h-10 ${look}`}
            >
              <span className="min-w-0 flex-1 truncate">{titleOf(session)}</span>
              <Time at={session.startedAt} />
            </source.Link>
            {children.length > 0 && (
              <div className="ml-3 border-l pl-1">
                <FamilyTree sessions={children} {...shared} />
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function topOf({ session, family }: { session: NativeSession; family: NativeSession[] }): NativeSession {
  const keys = new Set<string | null>(family.map(({ key }) => key));
  return family.find(({ parent }) => !keys.has(parent)) ?? session;
}
