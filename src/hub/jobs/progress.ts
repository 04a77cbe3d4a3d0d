import type * as z from 'zod';
import type { HUB_TOOLS } from '../../protocol/tools.ts';
import type { Progress } from '../../protocol/views.ts';
import { storable } from '../db/transact.ts';

export function progressOf({ percent, etaSeconds, note }: z.infer<typeof HUB_TOOLS.report_progress.input>): Progress {
  const etaAt = etaSeconds === undefined ? null : Date.now() + Math.round(etaSeconds * 1000);
  return { percent: percent ?? null, etaAt, note: note ? storable(note) : null };
}
