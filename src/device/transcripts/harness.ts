import { fieldsOf, textOf } from '../../harness/fields.ts';
import { journalPath } from '../turns/journal.ts';
import { readLines } from './lines.ts';

const WINDOWS = [16 * 1024, 4 * 1024 * 1024];

/** The harness that a turn started in. Null if it ended before one had it, and undefined while that is still open. */
export async function harnessOf(folder: string, turn: string): Promise<string | null | undefined> {
  for (const bytes of WINDOWS) {
    const { records, size } = await readLines(journalPath(folder, turn), 0, bytes);
    for (const { value } of records) {
      const event = fieldsOf(value.event);
      if (event.type === 'start') return textOf(event.harness);
      if (event.type === 'end') return null;
    }
    if (size <= bytes) return undefined;
  }
  return null;
}
