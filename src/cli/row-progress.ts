import type { Progress } from '../hub/backup/place.ts';

const CLEAR_LINE = '\r\x1b[K';
const REDRAW_MS = 100;

/** Shows on a terminal how many rows a backup or a restore has done, until it ends. */
export async function withRowProgress<T>(verb: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  const draw = (line: string) => process.stderr.isTTY && process.stderr.write(CLEAR_LINE + line);
  let drawnAt = 0;
  draw(`${verb}…`);
  try {
    return await work((table, rows) => {
      if (Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      draw(`${verb} ${table}: ${rows.toLocaleString('en')} rows so far`);
    });
  } finally {
    draw('');
  }
}
