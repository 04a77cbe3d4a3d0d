import { setTimeout as pause } from 'node:timers/promises';
import { journaledTurns, recentTurns, summarize } from '../../device/transcripts/recent.ts';
import { Printer } from './printer.ts';
import type { Selection } from './select.ts';

export const POLL_MS = 100;
const QUIET_MS = 2_000;
const LOOKED_BACK = 200;

/**
 * Prints the selected turn and each one that comes after, until its reader goes. A turn keeps the screen until it
 * ends or goes quiet, so one that waits, or was cut off, holds up no other.
 */
export async function followTurns(folder: string, { turn, later }: Selection, json: boolean): Promise<void> {
  const known = new Set(await journaledTurns(folder));
  const others = (await recentTurns(folder, LOOKED_BACK, later)).filter(
    (other) => other.turn > (turn ?? '') && other.endedAt === null,
  );
  const ids = [turn ?? [], others.map((other) => other.turn).reverse()].flat();
  for (const id of ids) known.add(id);
  let open = ids.map((id) => new Printer(folder, id, json));
  let shown: Printer | undefined;
  let shownAt = 0;

  for (;;) {
    const present = await journaledTurns(folder);
    for (const id of present.filter((id) => !known.has(id)).reverse()) {
      // Its first line may not be whole yet.
      if (!(await summarize(folder, id))) continue;
      known.add(id);
      if (await summarize(folder, id, later)) open.push(new Printer(folder, id, json));
    }
    for (const printer of open) {
      if (shown && shown !== printer && !shown.ended && performance.now() - shownAt < QUIET_MS) continue;
      const lead =
        json || !shown || shown === printer ? '' : printer.started ? `\n\n${printer.turn} goes on\n` : '\n\n';
      if (await printer.catchUp(lead)) [shown, shownAt] = [printer, performance.now()];
      if (printer.unread) return;
    }
    open = open.filter((printer) => !printer.ended && present.includes(printer.turn));
    for (const id of known) if (!present.includes(id)) known.delete(id);
    await pause(POLL_MS);
  }
}
