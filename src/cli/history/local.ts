import { hostname } from 'node:os';
import type { History } from '../../history/history.ts';
import type { Home } from '../../home/paths.ts';
import type { Named } from '../../protocol/views.ts';
import { send } from '../control/send.ts';
import { printNote } from '../output.ts';

const PROGRESS_MS = 2_000;

/** Reads this computer's sessions, whether or not they are shared, and whether or not Gangway runs. */
export async function withLocalHistory<T>(home: Home, work: (history: History) => Promise<T>): Promise<T> {
  const { openOwnHistory } = await import('../../device/history/open.ts');
  const history = openOwnHistory(home, process.env, { warn: printNote });
  const timer = setInterval(async () => {
    const { indexing } = await history.sessions({ limit: 1 }).catch(() => ({ indexing: null }));
    if (indexing?.totalBytes)
      printNote(`Indexing your sessions: ${Math.floor((100 * indexing.doneBytes) / indexing.totalBytes)}%`);
  }, PROGRESS_MS);
  try {
    await history.caughtUp();
    clearInterval(timer);
    return await work(history);
  } finally {
    clearInterval(timer);
    await history.close();
  }
}

/** Its id is known only while its device runs and has reached the hub. */
export async function thisDevice(home: Home): Promise<Named> {
  const device = (await send(home, 'device', 'status'))?.device;
  return { id: device?.id ?? '', name: device?.label ?? hostname() };
}
