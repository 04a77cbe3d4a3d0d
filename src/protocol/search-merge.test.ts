import fc from 'fast-check';
import { expect, test } from 'vitest';
import { historyQueryOf, keyAt, withSessions } from './search-merge.ts';

const times = fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 30 }).map((all) => all.sort((a, b) => b - a));

test('paging through the hits of a hub and two devices gives each once, newest first', () => {
  const property = fc.property(times, times, times, fc.integer({ min: 1, max: 8 }), (own, one, two, limit) => {
    const stored = own.map((at, n) => ({ id: `hub${n}`, at, key: keyAt(at) + own.length - n }));
    const seen = [];
    for (let before: number | undefined | null; before !== null; ) {
      const rest = stored.filter(({ key }) => key < (before ?? Infinity));
      const page = { results: rest.slice(0, limit), next: rest.length > limit ? rest[limit - 1].key : null };
      const query = historyQueryOf({ q: 'x', before, limit });
      const found = [one, two].map((all, device) => {
        const hits = all
          .map((at, n) => ({ at, session: { key: `${device} ${n}` } }))
          .filter(({ at }) => at < (query.until ?? Infinity));
        return { device: { id: '' }, hits: hits.slice(0, query.limit), more: hits.length > query.limit };
      });
      const merged = withSessions(page, found, limit);
      seen.push(...merged.results);
      before = merged.next;
    }
    expect(seen.map(({ at }) => at)).toEqual([...own, ...one, ...two].sort((a, b) => b - a));
    expect(new Set(seen.map(({ id }) => id)).size).toBe(seen.length);
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});
