import { memo } from 'react';
import { visible } from '../../src/protocol/text.ts';
import { Markdown } from '../ui/markdown/markdown.tsx';
import { Time } from '../ui/time.tsx';
import type { Said } from './rows.ts';

export const Bubble = memo(({ item, author, marked }: { item: Said; author: string; marked: boolean }) => {
  const { type, text, at } = item;
  const current = marked ? 'location' : undefined;
  const ring = marked ? 'ring-2 ring-accent' : '';
  if (type === 'notice') {
    return (
      <p aria-current={current} className={`rounded px-3 text-xs whitespace-pre-wrap text-muted wrap-anywhere ${ring}`}>
        {visible(text)}
      </p>
    );
  }
  const side = type === 'user' ? 'ml-auto max-w-[88%] bg-accent-soft' : 'max-w-full border';
  return (
    <article
      aria-label={`Message from ${author}`}
      aria-current={current}
      className={`w-fit space-y-1 rounded-xl px-3.5 py-2.5 ${side} ${ring}`}
    >
      <p className="flex gap-2 text-xs font-medium text-muted">
        {author}
        {at !== null && <Time at={at} />}
      </p>
      <Markdown text={text} />
    </article>
  );
});
