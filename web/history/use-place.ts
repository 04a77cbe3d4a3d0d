import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { itemsOf, MOST_ITEMS, type Stretch } from './stretch.ts';
import type { Reading } from './use-reading.ts';

const NEAR_PX = 600;
const AT_END_PX = 24;
/** Several, since a run of calls that grows at its start becomes a new element. */
const ANCHORS = 4;

/** Keeps the reader's place while pages come and go, and asks for the page that they scroll towards. */
export function usePlace(stretch: Stretch, { following, move, error }: Reading) {
  const ref = useRef<HTMLDivElement>(null);
  const place = useRef<{ scrollTop: number; anchors: { row: HTMLElement; top: number }[] }>(undefined);
  const [away, setAway] = useState(false);

  function note(box: HTMLElement) {
    const { scrollTop, scrollHeight, clientHeight } = box;
    const rows = [...box.querySelectorAll<HTMLElement>('[data-row]')];
    const seen = rows.filter((row) => row.offsetTop + row.offsetHeight > scrollTop).slice(0, ANCHORS);
    place.current = { scrollTop, anchors: seen.map((row) => ({ row, top: row.offsetTop })) };
    const atEnd = scrollHeight - scrollTop - clientHeight < AT_END_PX;
    following.current = atEnd && (following.current || !stretch.more);
    setAway(!following.current);
  }

  function restore(box: HTMLElement) {
    const anchor = place.current?.anchors.find(({ row }) => row.isConnected);
    // The event of a scroll comes a frame later than the scroll.
    const left = anchor && place.current && box.scrollTop < Math.min(place.current.scrollTop, endOf(box)) - AT_END_PX;
    if (following.current && !left) box.scrollTop = box.scrollHeight;
    else if (!place.current) box.querySelector('[aria-current=location]')?.scrollIntoView({ block: 'center' });
    else if (anchor && anchor.row.offsetTop !== anchor.top) {
      box.scrollTop = place.current.scrollTop + anchor.row.offsetTop - anchor.top;
    }
    note(box);
  }

  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    restore(box);
    const observer = new ResizeObserver(() => following.current && restore(box));
    observer.observe(box);
    return () => observer.disconnect();
  }, [stretch]);

  // Once for each page, so that a failure is not tried in a loop.
  useEffect(() => {
    const short = ref.current && endOf(ref.current) === 0 && itemsOf(stretch.parts).length < MOST_ITEMS / 3;
    if (stretch.more && following.current) move('later');
    else if (short && stretch.parts[0]?.before) move('earlier');
  }, [stretch]);

  function onScroll() {
    const box = ref.current;
    if (!box) return;
    const by = box.scrollTop - (place.current?.scrollTop ?? 0);
    if (by === 0) return;
    note(box);
    if (error) return;
    if (by < 0 && box.scrollTop < NEAR_PX && stretch.parts[0]?.before) move('earlier');
    if (by > 0 && endOf(box) - box.scrollTop < NEAR_PX && stretch.more) move('later');
  }

  return {
    /** `onClick`: a row that was opened must not be scrolled away by the next thing to come. */
    scroller: { ref, onScroll, onClick: () => requestAnimationFrame(() => ref.current && note(ref.current)) },
    away,
    toEnd() {
      if (stretch.more) move('end');
      else ref.current?.scrollTo({ top: ref.current.scrollHeight });
    },
  };
}

const endOf = (box: HTMLElement) => box.scrollHeight - box.clientHeight;
