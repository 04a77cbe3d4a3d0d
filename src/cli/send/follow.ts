import { codeOf, messageOf } from '../../protocol/failure.ts';
import { clip, visible } from '../../protocol/text.ts';
import { progressText } from '../../protocol/transfer-words.ts';
import { markOf, type Transfer } from '../../protocol/transfers.ts';
import { untilReached } from '../ask/retry.ts';
import type { HubClient } from '../hub-client.ts';
import { oneLine, printError, printNote } from '../output.ts';

const INTERRUPTED = 130;
const CLEAR_LINE = '\r\x1b[K';

/** Starts a transfer and shows its progress until it ends. Ctrl+C cancels it; a second one only leaves. */
export async function follow({ call }: HubClient, start: () => Promise<Transfer>): Promise<Transfer> {
  const { stderr } = process;
  const draw = (line: string) =>
    stderr.isTTY && stderr.write(CLEAR_LINE + clip(visible(oneLine(line)), (stderr.columns || 80) - 1));
  function note(text: string): void {
    draw('');
    printNote(text);
  }

  async function cancel(): Promise<void> {
    try {
      await call('POST /transfers/:id/cancel', { id: (await started).id });
      process.exitCode = INTERRUPTED;
    } catch (error) {
      // It is landing, and so about to end by itself.
      if (codeOf(error) === 'conflict') return;
      draw('');
      printError(`The transfer was not cancelled; see \`gangway send --list\`. ${messageOf(error)}`);
      process.exit(INTERRUPTED);
    }
  }

  const started = start();
  process.once('SIGINT', cancel);
  try {
    let transfer = await started;
    for (let said: string | null = null; !transfer.endedAt; ) {
      const { id, name, reason } = transfer;
      if (reason && reason !== said && !stderr.isTTY) note(reason);
      said = reason;
      draw(`${clip(name, 30)}: ${progressText(transfer)}`);
      const query = { wait: 'change', seen: markOf(transfer) } as const;
      transfer = await untilReached(() => call('GET /transfers/:id', { id, query }), note);
    }
    return transfer;
  } finally {
    process.off('SIGINT', cancel);
    draw('');
  }
}
