import { existsSync } from 'node:fs';
import type { Home } from '../../home/paths.ts';
import { credentialsIn } from '../../process/environment.ts';
import type { AnswerOf } from '../../protocol/api.ts';
import { codeOf, messageOf } from '../../protocol/failure.ts';
import type { Hit, Search } from '../../protocol/search.ts';
import { historyQueryOf, withSessions } from '../../protocol/search-merge.ts';
import { connectHub } from '../hub-client.ts';
import { thisDevice, withLocalHistory } from './local.ts';

export type Found = AnswerOf<'GET /search'> & {
  /** Why the hub could not be asked. */
  hubProblem?: string;
};

export type Query = Omit<Search, 'kind'> & { kind?: Hit['kind']; before?: number; limit: number };

/** The hub's search, with this computer's sessions added where the hub could not ask for them. */
export async function searchEverywhere(home: Home, query: Query): Promise<Found> {
  const local = historyQueryOf(query);
  const isDevice = !!local && existsSync(home.device);
  const [device, page] = await Promise.all([
    isDevice && thisDevice(home),
    connectHub(home)
      .then((hub): Promise<Found> => hub.call('GET /search', { query }))
      .catch((error): Found => {
        if (!isDevice || codeOf(error) !== 'unreachable') throw error;
        return { results: [], next: null, indexing: false, asked: [], unasked: [], hubProblem: messageOf(error) };
      }),
  ]);
  if (!local || !device || page.asked.includes(device.id)) return page;
  const hits = await withLocalHistory(home, async (history) => {
    // These hits also go to the model of a connected session.
    const { maskedForms, readSecrets } = await import('../../device/config/secrets.ts');
    const { maskedHistory } = await import('../../device/history/masked.ts');
    return maskedHistory(history, [...maskedForms(readSecrets(home)), ...credentialsIn(process.env)]).search(local);
  });
  const unasked = page.unasked.filter((one) => one.device !== device.id);
  return withSessions({ ...page, unasked }, [{ ...hits, device }], query.limit);
}
