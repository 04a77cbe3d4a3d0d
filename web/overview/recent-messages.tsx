import { Link } from '@tanstack/react-router';
import type { RecentMessage } from '../../src/protocol/overview.ts';
import { visible } from '../../src/protocol/text.ts';
import { Time } from '../ui/time.tsx';
import { previewOf } from './preview.ts';

export function RecentMessages({ messages }: { messages: RecentMessage[] }) {
  return (
    <ul className="divide-y overflow-hidden rounded-lg border text-[13px]/5">
      {messages.length === 0 && <li className="p-3 text-muted">Nothing has been said yet.</li>}
      {messages.map(({ room, conversation, position, title, author, text, createdAt }) => (
        <li key={conversation}>
          <Link
            to="/rooms/$room/$conversation"
            params={{ room, conversation }}
            search={{ at: position }}
            className="block px-3 py-2 -outline-offset-2 hover:bg-panel"
          >
            <span className="flex items-baseline gap-2">
              <span className="max-w-1/2 shrink-0 truncate font-medium">{author.name}</span>
              <span className="flex-1 truncate text-muted">in {title}</span>
              <Time at={createdAt} />
            </span>
            <span className="line-clamp-2 wrap-anywhere">{visible(previewOf(text))}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
