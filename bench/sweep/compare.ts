import type { Figure } from '../figure.ts';

/** A time and the size of the answer, or what went wrong. */
export type Timing = { ms: number; bytes: number } | { fault: string };
export type Timings = Map<string, Timing>;

interface Sweep {
  /** Everything that the interface has, so that what nobody timed is a miss. */
  names: string[];
  small: Timings;
  large: Timings;
  atMost: number;
  /** What cannot be timed, and what is slow by design, each with the reason. */
  excused: Record<string, string>;
}

/** A row for each name, the slowest first. */
export function compare({ names, small, large, atMost, excused }: Sweep): Figure[] {
  const kb = ({ bytes }: { bytes: number }) => `${(bytes / 1_000).toFixed(1)} KB`;
  const figures = names.map((name): Figure => {
    const reason = excused[name];
    const row = { name: `\`${name}\``, unit: 'ms', value: Number.NaN, target: { atMost } } as const;
    const [few, many] = [small.get(name), large.get(name)];
    if (!few && reason) return { ...row, target: undefined, note: `Not timed: ${reason}` };
    if (!few) return { ...row, note: 'Not timed: add it in bench/sweep' };
    if ('fault' in few) return { ...row, note: `Failed: ${few.fault}` };
    if (many && 'fault' in many) return { ...row, note: `Failed on large data: ${many.fault}` };
    const note = many ? `${kb(many)}; small ${kb(few)}` : `${kb(few)}; reads no hub data`;
    return {
      ...{ ...row, value: (many ?? few).ms, reference: many && { name: 'small data', value: few.ms } },
      ...(reason ? { target: undefined, note: `${note}; ${reason}` } : { note }),
    };
  });
  return figures.sort((a, b) => (b.value || 0) - (a.value || 0));
}

export const faultOf = (text: string): Timing => ({ fault: text.replace(/[\s|]+/g, ' ').slice(0, 160) });
