import type { Progress } from '../hub/backup/place.ts';
import { drawProgress } from './progress-line.ts';

const REDRAW_MS = 100;

/** Shows on a terminal how many rows a backup or a restore has done, until it ends. */
export async function withRowProgress<T>(verb: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  let drawnAt = 0;
  drawProgress(`${verb}…`);
  try {
    return await work((table, rows) => {
      if (Date.now() - drawnAt < REDRAW_MS) return;
      drawnAt = Date.now();
      drawProgress(`${verb} ${table}: ${rows.toLocaleString('en')} rows so far`);
    });
  } finally {
    drawProgress('');
  }
}
