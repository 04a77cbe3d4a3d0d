import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN;
}

export const median = (samples: number[]) => percentile(samples, 0.5);

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes each measure in turn, after one discarded round, so that a change in the machine's load hits all alike. */
export async function interleave<Name extends string, Sample>(
  rounds: number,
  measures: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(measures) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of round % 2 ? names : names.toReversed()) {
      const sample = await measures[name]();
      if (round > 0) samples[name].push(sample);
    }
  }
  return samples;
}

/** Waits until these processes use no processor time, so that a harness that is still starting slows nothing timed. */
export async function settle(pids: () => number[]): Promise<void> {
  const ticks = () => pids().map(ticksOf).join();
  for (let tries = 0, before = ''; tries < 50 && before !== ticks(); tries++) {
    before = ticks();
    await delay(200);
  }
  if (process.platform !== 'linux') await delay(1_500);
}

function ticksOf(pid: number): string {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
    return `${fields[11]}+${fields[12]}`;
  } catch {
    return 'gone';
  }
}

/** In units of 2^20 bytes, as `top` shows it. */
export function residentMb(pid: number | undefined): number {
  const kib = existsSync('/proc/self')
    ? /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]
    : execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' });
  return Number(kib) / 1024;
}

export const totalMb = (pids: number[]) => pids.reduce((sum, pid) => sum + residentMb(pid), 0);

/** The most that these processes hold together until `work` has ended. */
export async function peakMb(pids: number[], work: Promise<unknown>): Promise<number> {
  let peak = totalMb(pids);
  const sampling = setInterval(() => {
    peak = Math.max(peak, totalMb(pids));
  }, 20);
  await work.finally(() => clearInterval(sampling));
  return peak;
}
