import { type History, type HistoryOptions, openHistory } from '../../history/history.ts';
import { type Home, makePrivateFolder } from '../../home/paths.ts';
import { ownSessionIds } from '../warm/session-store.ts';

export function openOwnHistory(
  home: Home,
  env: NodeJS.ProcessEnv,
  listener: Pick<HistoryOptions, 'changed' | 'warn'>,
): History {
  return openHistory({ ...listener, env, cache: makePrivateFolder(home.history), own: () => ownSessionIds(home) });
}
