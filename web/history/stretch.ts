import type { HistoryItem, SessionPage } from '../../src/protocol/history.ts';

/** Beyond this many, whole pages are let go. */
export const MOST_ITEMS = 600;

type Part = Pick<SessionPage, 'items' | 'before' | 'after'>;

/** The part of a session that is on screen: pages that follow one another, with each item once. */
export interface Stretch extends Pick<SessionPage, 'session' | 'family' | 'resume' | 'more'> {
  parts: Part[];
}

export const itemsOf = (parts: Part[]): HistoryItem[] => parts.flatMap(({ items }) => items);

export function stretchOf({ session, family, resume, more, items, before, after }: SessionPage): Stretch {
  const once = new Map(items.map((item) => [item.id, item]));
  return { session, family, resume, more, parts: [{ items: [...once.values()], before, after }] };
}

export function withEarlier(stretch: Stretch, page: SessionPage): Stretch {
  const known = new Set(itemsOf(stretch.parts).map(({ id }) => id));
  const fresh = stretchOf({ ...page, items: page.items.filter(({ id }) => !known.has(id)) });
  return trimmed({ ...fresh, more: stretch.more, parts: [...fresh.parts, ...stretch.parts] }, 'start');
}

/** `keep` is the side that stays if there is too much. */
export function withLater(stretch: Stretch, page: SessionPage, keep: 'start' | 'end'): Stretch {
  const come = new Map(page.items.map((item) => [item.id, item]));
  const parts = stretch.parts.map((part) => ({ ...part, items: part.items.map((item) => come.get(item.id) ?? item) }));
  for (const { id } of itemsOf(parts)) come.delete(id);
  const fresh = stretchOf({ ...page, items: [...come.values()] });
  const last = parts.at(-1);
  if (last && come.size === 0) last.after = page.after;
  else parts.push(...fresh.parts);
  return trimmed({ ...fresh, parts }, keep);
}

function trimmed(stretch: Stretch, keep: 'start' | 'end'): Stretch {
  let { parts, more } = stretch;
  // Two stay whatever their size: the one being read, and the one that has just come.
  while (parts.length > 2 && itemsOf(parts).length > MOST_ITEMS) {
    parts = keep === 'end' ? parts.slice(1) : parts.slice(0, -1);
    more ||= keep === 'start';
  }
  return { ...stretch, parts, more };
}
