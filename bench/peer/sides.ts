import type { Stack } from '../../test/kit/stack.ts';
import type { Figure } from '../figure.ts';
import { median, totalMb } from '../sampling.ts';
import type { Hapi } from './hapi.ts';

/** Bare Claude Code runs in the stack's environment. All three have one scripted model. */
export interface Sides {
  stack: Stack;
  folder: string;
  hapi: Hapi;
  processes(): number[];
}

export type Samples = { gangway: number[]; hapi: number[]; bare?: number[] };

/** Medians, compared with the bare side if there is one, and else with HAPI. */
export function row(
  name: string,
  unit: Figure['unit'],
  samples: Samples,
  target?: Figure['target'],
  bare = 'bare',
): Figure {
  const [value, hapi] = [median(samples.gangway), median(samples.hapi)];
  console.error(`  Measured: ${name}`);
  if (!samples.bare) return { name, unit, value, reference: { name: 'HAPI', value: hapi }, target };
  return { name, unit, value, reference: { name: bare, value: median(samples.bare) }, hapi, target };
}

export const resident = ({ stack, hapi }: Sides): Samples => ({
  gangway: [totalMb([stack.pid])],
  hapi: [totalMb(hapi.pids())],
});
