import type { Config } from '../../device/config/config.ts';
import { readConfig } from '../../device/config/config-file.ts';
import { saveLanes } from '../../device/lanes/change.ts';
import type { Home } from '../../home/paths.ts';
import type { HarnessId, Lane, LaneChange } from '../../protocol/lanes.ts';
import { send } from '../control/send.ts';

export interface LocalLanes {
  running: boolean;
  lanes: Lane[];
}

/** As the running device knows them, which is at once; or as they are found now. */
export async function localLanes(home: Home, { again = false } = {}): Promise<LocalLanes> {
  const lanes = await send(home, 'device', 'lanes', again);
  return { running: !!lanes, lanes: lanes ?? (await lookForLanes(home, process.env, readConfig(home))) };
}

/** A running device takes it up at once. */
export async function changeLocalLanes(home: Home, change: LaneChange): Promise<void> {
  if ((await send(home, 'device', 'changeLanes', change)) === undefined) saveLanes(home, change);
}

/** With `only`, those are the lanes that are switched on. */
export async function lookForLanes(
  home: Home,
  env: NodeJS.ProcessEnv,
  config: Config,
  only?: HarnessId[],
): Promise<Lane[]> {
  const { Lanes } = await import('../../device/lanes/lanes.ts');
  const lanes = new Lanes({ home, env, config: () => config });
  lanes.only = only && new Set(only);
  await lanes.probeAll();
  return lanes.list();
}
