import { open } from 'node:fs/promises';
import { type Fields, parseFields } from '../../harness/fields.ts';
import { codeOf } from '../../protocol/failure.ts';

const NEWLINE = 10;

export interface Lines {
  /** The JSON objects among the whole lines, each with the byte at which it starts. */
  records: { offset: number; value: Fields }[];
  /** Where the last whole line ends. */
  next: number;
  size: number;
}

/**
 * Reads one window of a JSONL file, from byte `from` or, if that is negative, from so far before its end. Whatever
 * does not parse is skipped, and a file that is gone is an empty one.
 */
export async function readLines(path: string, from: number, bytes: number): Promise<Lines> {
  const file = await open(path).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
  if (!file) return { records: [], next: 0, size: 0 };
  try {
    const { size } = await file.stat();
    const start = from < 0 ? Math.max(0, size + from) : Math.min(from, size);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(bytes, size - start)), {
      position: start,
    });
    const window = buffer.subarray(0, bytesRead);
    const records: Lines['records'] = [];
    let at = 0;
    for (let end = window.indexOf(NEWLINE); end >= 0; end = window.indexOf(NEWLINE, at)) {
      const value = parseFields(window.toString('utf8', at, end));
      if (value) records.push({ offset: start + at, value });
      at = end + 1;
    }
    return { records, next: start + at, size };
  } finally {
    await file.close();
  }
}
