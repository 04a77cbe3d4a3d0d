/** One line of the report. */
export interface Figure {
  name: string;
  unit: 'ms' | 'MB' | 'KB';
  value: number;
  /** What was measured beside it, in the same run. */
  reference?: { name: string; value: number };
  /** HAPI's figure in the same run, where the reference is another. */
  hapi?: number;
  /** At most this many times the reference, this much over it, or this much in all. */
  target?: { times: number } | { over: number } | { atMost: number };
  note?: string;
}

/** What each file in cases/ exports. */
export interface Case {
  measure(): Promise<Figure[]>;
  /** It runs only when it is named. */
  onRequest?: boolean;
}

export function isMet({ value, reference, target }: Figure): boolean | null {
  if (!target) return null;
  if ('atMost' in target) return value <= target.atMost;
  const base = reference?.value ?? Number.NaN;
  return 'times' in target ? value <= base * target.times : value <= base + target.over;
}

export function rowOf(figure: Figure): string[] {
  const { name, unit, value, reference, hapi, target } = figure;
  const amount = (number: number) => `${number.toFixed(Math.abs(number) < 100 ? 1 : 0)} ${unit}`;
  let [compared, goal] = [reference ? `${(value / reference.value).toFixed(2)} x` : '', ''];
  if (target && 'times' in target) goal = `${target.times} x`;
  if (target && 'atMost' in target) goal = `${target.atMost} ${unit}`;
  if (target && 'over' in target && reference) {
    compared = `${value < reference.value ? '' : '+'}${amount(value - reference.value)}`;
    goal = `+${target.over} ${unit}`;
  }
  const references = [reference, hapi === undefined ? undefined : { name: 'HAPI', value: hapi }];
  const verdict = target ? (isMet(figure) ? 'met' : 'MISSED') : '';
  return [
    name,
    Number.isNaN(value) ? '' : amount(value),
    references.flatMap((one) => (one ? `${amount(one.value)} (${one.name})` : [])).join('; '),
    compared,
    goal,
    verdict,
    figure.note ?? '',
  ];
}
