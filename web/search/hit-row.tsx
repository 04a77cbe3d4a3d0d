import { useRouter } from '@tanstack/react-router';
import { FileText, History, MessageSquare, Pin, Workflow } from 'lucide-react';
import type { MouseEvent } from 'react';
import { HARNESSES } from '../../src/protocol/harnesses.ts';
import { HistoryHarness } from '../../src/protocol/history.ts';
import type { Hit } from '../../src/protocol/search.ts';
import { Badge } from '../ui/badge.tsx';
import { Time } from '../ui/time.tsx';
import { Marked } from './marked.tsx';

export const KINDS = {
  message: { label: 'Message', Icon: MessageSquare },
  job: { label: 'Job', Icon: Workflow },
  file: { label: 'File', Icon: FileText },
  decision: { label: 'Decision', Icon: Pin },
  session: { label: 'Session', Icon: History },
} satisfies Record<Hit['kind'], unknown>;

export function HitRow({ hit }: { hit: Hit }) {
  const { kind, title, snippet, link, author, room, device, archived, at } = hit;
  const { label, Icon } = KINDS[kind];
  const where = room && (room.kind === 'direct' ? 'direct' : `#${room.name}`);
  const harness = kind === 'session' && HistoryHarness.safeParse(author).data;
  const { history } = useRouter();
  /** Not the router's link, which would write a session's item `12.0` as `12`. */
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    history.push(link);
  }
  return (
    <li className="group">
      <a
        href={link}
        onClick={follow}
        className="flex gap-2.5 px-3 py-2.5 text-[13px]/5 -outline-offset-2 group-first:rounded-t-lg group-last:rounded-b-lg hover:bg-hover"
      >
        <Icon className="mt-0.5 size-4 shrink-0 text-muted" />
        <div className="min-w-0 flex-1 space-y-0.5">
          <div className="flex items-baseline gap-2">
            <p className="min-w-0 flex-1 truncate font-medium">
              <Marked pieces={title} />
            </p>
            {archived && <Badge>{kind === 'decision' ? 'retired' : 'archived'}</Badge>}
            <Time at={at} />
          </div>
          <p className="wrap-anywhere">
            <Marked pieces={snippet} />
          </p>
          <p className="truncate text-xs/5 text-muted">
            {[label, where, device?.name, harness ? HARNESSES[harness].label : author].filter(Boolean).join(' · ')}
          </p>
        </div>
      </a>
    </li>
  );
}
