import type { History } from '../../history/history.ts';
import type { HistoryQuery, PageQuery, SessionsQuery } from '../../protocol/history.ts';
import { Masker } from '../turns/mask.ts';

/** The history as it may leave the device. What only a secret matches is left out, or asking would spell that secret. */
export function maskedHistory(history: History, secrets: readonly string[]) {
  // A title is on one line.
  const masker = new Masker([...new Set(secrets.flatMap((secret) => [secret, secret.trim().replace(/\s+/g, ' ')]))]);
  const mask = (text: string) => masker.mask(text);
  return {
    page: async (query: PageQuery) => masker.maskAll(await history.page(query)),
    sessions: async (query: SessionsQuery) => masker.maskAll(await history.sessions(query, mask)),
    search: async (query: HistoryQuery) => masker.maskAll(await history.search(query, mask)),
  };
}
