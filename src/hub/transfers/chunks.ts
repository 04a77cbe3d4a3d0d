import { TRANSFER_LIMITS } from '../../protocol/transfers.ts';

const WINDOW = 4;
const LEAST_BYTES = 8 * 1024;
/** How long chunks may queue on the links, where turn events and terminals would queue behind them. */
const QUEUE_MS = 50;
const PROGRESS_MS = 300;

interface Ends {
  read(offset: number, length: number): Promise<string>;
  write(offset: number, data: string): Promise<unknown>;
  /** False stops the copy. */
  progress(bytes: number, rate: number | null): Promise<boolean>;
}

/** Copies in order, a few chunks at a time. They grow while the links keep up, and shrink once they queue. */
export async function copyChunks(from: number, size: number, { read, write, progress }: Ends): Promise<boolean> {
  const flying: Promise<{ end: number; ms: number }>[] = [];
  let [asked, chunkBytes, fastestMs] = [from, LEAST_BYTES, Infinity];
  let handedOn: Promise<unknown> = Promise.resolve();
  let stopped = false;

  function launch(): void {
    const [offset, end, start] = [asked, Math.min(asked + chunkBytes, size), performance.now()];
    // Reads may be answered in any order. The write is wrapped, so that the next one need not wait for its answer.
    const sent = Promise.all([read(offset, end - offset), handedOn]).then(([data]) => ({
      written: stopped ? null : write(offset, data),
    }));
    const flight = sent.then(({ written }) => written).then(() => ({ end, ms: performance.now() - start }));
    // Only the first failure is awaited.
    flight.catch(() => {});
    flying.push(flight);
    [asked, handedOn] = [end, sent];
  }

  let told = { bytes: from, at: performance.now() };
  let rate: number | null = null;
  if (!(await progress(from, rate))) return false;
  try {
    for (;;) {
      while (asked < size && flying.length < WINDOW) launch();
      const landed = await flying.shift();
      if (!landed) return true;
      fastestMs = Math.min(fastestMs, landed.ms);
      const wanted = Math.round(chunkBytes * (landed.ms > fastestMs + QUEUE_MS ? 0.9 : 1.1));
      chunkBytes = Math.min(Math.max(wanted, LEAST_BYTES), TRANSFER_LIMITS.chunkBytes);
      const at = performance.now();
      if (at - told.at < PROGRESS_MS) continue;
      const lately = (1000 * (landed.end - told.bytes)) / (at - told.at);
      rate = Math.round(0.7 * (rate ?? lately) + 0.3 * lately);
      told = { bytes: landed.end, at };
      if (!(await progress(landed.end, rate))) return false;
    }
  } finally {
    stopped = true;
  }
}
