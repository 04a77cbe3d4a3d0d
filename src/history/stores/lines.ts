const NEWLINE = 0x0a;
const NOTHING: Buffer = Buffer.alloc(0);

/** A line, or a stretch of one that is longer than `maxBytes` and so has no `bytes`. */
export interface Line {
  start: number;
  end: number;
  bytes: Buffer | null;
  /** It ends with the newline. */
  finished: boolean;
}

export interface LineSource {
  /** Gives less only at the end. */
  read(position: number, length: number): Buffer;
  chunkBytes: number;
  maxBytes: number;
}

const startsLine = ({ read }: LineSource, position: number) => position === 0 || read(position - 1, 1)[0] === NEWLINE;

/** An unfinished last line is left for later. */
export function* linesFrom(source: LineSource, from: number): Generator<Line> {
  const { read, chunkBytes, maxBytes } = source;
  let [start, held, whole] = [from, NOTHING, startsLine(source, from)];
  for (;;) {
    const newline = held.indexOf(NEWLINE);
    const finished = newline >= 0;
    if (finished || held.length > maxBytes) {
      const length = finished ? newline + 1 : held.length;
      yield { start, end: start + length, bytes: finished && whole ? held.subarray(0, newline) : null, finished };
      [start, held, whole] = [start + length, held.subarray(length), finished];
      continue;
    }
    const more = read(start + held.length, Math.min(Math.max(chunkBytes, held.length), maxBytes + 1 - held.length));
    if (more.length === 0) return;
    held = held.length > 0 ? Buffer.concat([held, more]) : more;
  }
}

/** Latest first. */
export function* linesBefore(source: LineSource, before: number): Generator<Line> {
  const { read, chunkBytes, maxBytes } = source;
  let [end, held, finished] = [before, NOTHING, startsLine(source, before)];
  while (end > 0) {
    const body = finished ? held.length - 1 : held.length;
    const first = body > 0 ? held.lastIndexOf(NEWLINE, body - 1) + 1 : 0;
    if (first > 0 || held.length === end || body > maxBytes) {
      const start = end - held.length + first;
      yield { start, end, bytes: finished && body - first <= maxBytes ? held.subarray(first, body) : null, finished };
      [end, held, finished] = [start, held.subarray(0, first), first > 0 || startsLine(source, start)];
      continue;
    }
    const length = Math.min(Math.max(chunkBytes, held.length), maxBytes + 1 - body, end - held.length);
    const more = read(end - held.length - length, length);
    if (more.length < length) return;
    held = Buffer.concat([more, held]);
  }
}

/** Where an unfinished last line starts, unless it is too long already. */
export function endOfLines(source: LineSource, size: number): number {
  if (startsLine(source, size)) return size;
  const [last] = linesBefore(source, size);
  return last && size - last.start <= source.maxBytes ? last.start : size;
}
