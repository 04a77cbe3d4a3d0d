import type { HistoryHarness } from '../protocol/history.ts';
import { shellWord } from '../protocol/quote.ts';

/** Each harness's program, and the argument that comes before a session's id. */
export const RESUME: Record<HistoryHarness, [string, string]> = {
  'claude-code': ['claude', '--resume'],
  codex: ['codex', 'resume'],
  opencode: ['opencode', '--session'],
};

/** What to type in a POSIX shell to go on with a session. `id` is the harness's own. */
export function resumeCommand(harness: HistoryHarness, id: string, folder: string | null): string {
  const command = `${RESUME[harness].join(' ')} ${shellWord(id)}`;
  return folder ? `cd ${shellWord(folder)} && ${command}` : command;
}
