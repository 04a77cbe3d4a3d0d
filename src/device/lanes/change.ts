import type { Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { factsOf, KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import { Fuel, type HarnessId, type LaneChange } from '../../protocol/lanes.ts';
import type { Config } from '../config/config.ts';
import { editConfig, readConfig } from '../config/config-file.ts';
import type { Device } from '../device.ts';

/** Saves the change, and applies it to a running device. */
export async function changeLanes({ home, lanes, settings }: Device, change: LaneChange): Promise<void> {
  const changed = saveLanes(home, change);
  for (const id of change.online === undefined ? [] : changed) {
    lanes.only?.[change.online ? 'add' : 'delete'](id);
    if (change.online) for (const fuel of Fuel.options) lanes.cooldowns.clear(id, fuel);
  }
  settings.reload();
  const unsure = changed.filter((id) => !lanes.standing(id) || (change.online && lanes.standing(id)?.lane.problem));
  await Promise.all(unsure.map((id) => lanes.probe(id)));
}

/** Saves a change of lanes in the config, or none of it if it names a wrong one. Gives the lanes that it holds for. */
export function saveLanes(home: Home, { harnesses, online, fuel }: LaneChange): HarnessId[] {
  const config = readConfig(home);
  const all = checkHarnesses(config, harnesses ?? []);
  const localOnly = fuel === 'hub' && harnesses?.find((id) => factsOf(id).providers.length === 0);
  if (localOnly) {
    const able = all.filter((id) => factsOf(id).providers.length > 0).join(', ');
    throw new Failure(
      'invalid_request',
      `${factsOf(localOnly).label} runs on its own login only. Hub fuel is for ${able}.`,
    );
  }
  const settings = [
    { own: 'online', shared: 'lanesOnline', value: online },
    { own: 'fuel', shared: 'fuel', value: fuel },
  ] as const;
  for (const { own, shared, value } of settings.filter(({ value }) => value !== undefined)) {
    if (!harnesses) editConfig(home, [shared], value);
    const exceptions = Object.keys(config.lanes).filter((id) => config.lanes[id]?.[own] !== undefined);
    for (const id of harnesses ?? exceptions) editConfig(home, ['lanes', id, own], harnesses && value);
  }
  return harnesses ?? all;
}

/** Throws unless the device has each of these. Gives all that it has. */
export function checkHarnesses({ acp }: Config, harnesses: HarnessId[]): HarnessId[] {
  const all: HarnessId[] = [...KNOWN_HARNESSES, ...Object.keys(acp)];
  const wrong = harnesses.find((id) => !all.includes(id));
  if (wrong) throw new Failure('invalid_request', `There is no harness "${wrong}". Name one of: ${all.join(', ')}.`);
  return all;
}
