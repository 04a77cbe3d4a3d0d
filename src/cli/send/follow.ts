import { codeOf, messageOf } from '../../protocol/failure.ts';
import { clip } from '../../protocol/text.ts';
import { progressText } from '../../protocol/transfer-words.ts';
import { markOf, type Transfer } from '../../protocol/transfers.ts';
import { untilReached } from '../ask/retry.ts';
import type { HubClient } from '../hub-client.ts';
import { printError, printNote } from '../output.ts';
import { drawProgress } from '../progress-line.ts';

const INTERRUPTED = 130;

/** Starts a transfer and shows its progress until it ends. Ctrl+C cancels it; a second one only leaves. */
export async function follow({ call }: HubClient, start: () => Promise<Transfer>): Promise<Transfer> {
  const { stderr } = process;
  function note(text: string): void {
    drawProgress('');
    printNote(text);
  }

  async function cancel(): Promise<void> {
    try {
      await call('POST /transfers/:id/cancel', { id: (await started).id });
      process.exitCode = INTERRUPTED;
    } catch (error) {
      // It is landing, and so about to end by itself.
      if (codeOf(error) === 'conflict') return;
      drawProgress('');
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
      drawProgress(`${clip(name, 30)}: ${progressText(transfer)}`);
      const query = { wait: 'change', seen: markOf(transfer) } as const;
      transfer = await untilReached(() => call('GET /transfers/:id', { id, query }), note);
    }
    return transfer;
  } finally {
    process.off('SIGINT', cancel);
    drawProgress('');
  }
}
