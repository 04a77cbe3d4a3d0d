import { createHash } from 'node:crypto';
import { type Fields, parseFields } from '../../harness/fields.ts';
import { withFile } from './files.ts';
import { type Stamp, said, timeOf } from './items.ts';
import { endOfLines, type Line, linesBefore, linesFrom } from './lines.ts';
import type { Content, Entry, Facts, Log, Place } from './log.ts';

const MAX_LINE_MB = 8;
const CHUNK_BYTES = 64 * 1024;
const HEAD_BYTES = 600;
const SEAL_BYTES = 256;
const NO_CONTENT: Content = { items: [] };

/** How a harness keeps each session in a file of JSON lines. */
export interface Format {
  /** Paths below the store, with `/`: the folders that may lead to a session, and the id of the session at one. */
  folders: RegExp;
  idAt(path: string): string | undefined;
  /** Matches the start of a line that is not worth parsing for its words. */
  wordless: RegExp;
  facts?(place: Place): Facts;
  /** `stamp` gives the id and time of a row's nth item. */
  reader(id: string, firstRow: () => Fields): (row: Fields, stamp: (nth: number) => Stamp) => Content;
}

export function withJsonl<T>(format: Format, place: Place, use: (log: Log) => T): T {
  return withFile(place.path, ({ stats, read }) => {
    const source = { read, chunkBytes: CHUNK_BYTES, maxBytes: MAX_LINE_MB * 1024 * 1024 };
    const readRow = format.reader(place.id, () => {
      const [first] = linesFrom(source, 0);
      return parseFields(first?.bytes?.toString() ?? '') ?? {};
    });

    function contentOf({ start, end, bytes, finished }: Line, wordsOnly: boolean): Content {
      if (!bytes) {
        const text = finished ? `A record of over ${MAX_LINE_MB} MB is left out.` : '';
        return { items: said({ id: `${end}.long`, at: null }, 'notice', text) };
      }
      if (wordsOnly && format.wordless.test(bytes.toString('latin1', 0, HEAD_BYTES))) return NO_CONTENT;
      const row = parseFields(bytes.toString());
      try {
        return row ? readRow(row, (nth) => ({ id: `${start}.${nth}`, at: timeOf(row.timestamp) })) : NO_CONTENT;
      } catch (error) {
        // JSON can be nested too deeply to be written out again.
        if (error instanceof RangeError) return NO_CONTENT;
        throw error;
      }
    }

    function* entriesOf(lines: Iterable<Line>, wordsOnly = false): Generator<Entry> {
      for (const line of lines) {
        const { items, facts } = contentOf(line, wordsOnly);
        yield { start: line.start, end: line.end, bytes: line.end - line.start, items, facts };
      }
    }

    return use({
      facts: () => format.facts?.(place) ?? {},
      end: () => endOfLines(source, stats.size),
      forth: (from, wordsOnly) => entriesOf(linesFrom(source, from), wordsOnly),
      back: (before) => entriesOf(linesBefore(source, before)),
      seal(position) {
        const length = Math.min(position, SEAL_BYTES);
        const hash = createHash('sha256').update(`${stats.ino}`).update(read(0, length));
        return hash
          .update(read(position - length, length))
          .digest('hex')
          .slice(0, 16);
      },
      clock: () => 0,
      revised: () => [],
    });
  });
}
