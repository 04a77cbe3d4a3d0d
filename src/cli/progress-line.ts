import { clip, visible } from '../protocol/text.ts';
import { oneLine } from './output.ts';

const CLEAR_LINE = '\r\x1b[K';

/** On a terminal, shows a line in place of the last one. An empty one clears it. */
export function drawProgress(line: string): void {
  const { stderr } = process;
  if (stderr.isTTY) stderr.write(CLEAR_LINE + clip(visible(oneLine(line)), (stderr.columns || 80) - 1));
}
