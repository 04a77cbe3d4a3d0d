import { createHash, type Hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';

const STEP_MS = 1_000;
const BLOCK_BYTES = 256 * 1024;
const KEPT = 32;

/** The SHA-256 of files, in steps short enough for a relay to answer and for a cancel to be heard. */
export class Sums {
  private readonly begun = new Map<string, { hash: Hash; offset: number }>();

  /** Null until the file's end is reached. */
  async step(key: string, file: FileHandle): Promise<{ sha256: string | null }> {
    const sum = this.begun.get(key) ?? { hash: createHash('sha256'), offset: 0 };
    // A repeat that overlaps this step starts over, and cannot feed the same hash.
    this.begun.delete(key);
    const block = Buffer.allocUnsafe(BLOCK_BYTES);
    for (const deadline = performance.now() + STEP_MS; performance.now() < deadline; ) {
      const { bytesRead } = await file.read(block, 0, block.length, sum.offset);
      if (bytesRead === 0) return { sha256: sum.hash.digest('hex') };
      sum.hash.update(block.subarray(0, bytesRead));
      sum.offset += bytesRead;
    }
    this.begun.set(key, sum);
    for (const abandoned of [...this.begun.keys()].slice(0, -KEPT)) this.begun.delete(abandoned);
    return { sha256: null };
  }
}
