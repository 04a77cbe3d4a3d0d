import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Numbered } from '../../protocol/events.ts';
import { Tail } from './tail.ts';

const between = (after: number, last: number): Numbered[] =>
  Array.from({ length: last - after }, (_, n) => ({ seq: after + n + 1, event: { type: 'text', text: 'x' } }));

test('a viewer gets no gap and no repeat, whichever messages are lost or come again, and all once they are whole', () => {
  const step = fc.record({ more: fc.nat(4), commits: fc.boolean(), lost: fc.boolean(), again: fc.option(fc.nat()) });
  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
    const tail = new Tail(1);
    const told: Parameters<Tail['add']>[] = [];
    let [last, committed, whole] = [0, 0, true];
    for (const { more, commits, lost, again } of steps) {
      if (commits) [committed, whole] = [last, true];
      const message: Parameters<Tail['add']> = [committed, between(last, last + more)];
      last += more;
      told.push(message);
      if (lost) whole = false;
      else tail.add(...message);
      if (again !== null) tail.add(...(told[again % told.length] ?? message));
      for (let seq = 0; seq <= last; seq++) {
        const live = tail.after(seq);
        if (whole) expect(live).toEqual(seq < committed ? undefined : between(seq, last));
        else if (live) expect(live).toEqual(between(seq, seq + live.length));
        else expect(seq).toBeLessThan(committed);
      }
    }
  });
  fc.assert(property, { seed: 1 });
});
