import type { Numbered } from '../../protocol/events.ts';
import type { LiveTail } from '../turns/intake.ts';

/** What is known here of the uncommitted events of a turn that another replica takes in. */
export class Tail implements LiveTail {
  private events: Numbered[] = [];
  private committed = 0;

  constructor(readonly epoch: number) {}

  add(committed: number, events: Numbered[]): void {
    this.committed = Math.max(this.committed, committed);
    if ((this.events[0]?.seq ?? Infinity) <= committed) this.events = this.events.filter(({ seq }) => seq > committed);
    // After a gap nothing is shown until the database has filled it.
    for (const event of events)
      if (event.seq === (this.events.at(-1)?.seq ?? this.committed) + 1) this.events.push(event);
  }

  after(seq: number): Numbered[] | undefined {
    return seq < this.committed ? undefined : this.events.filter((event) => event.seq > seq);
  }
}
