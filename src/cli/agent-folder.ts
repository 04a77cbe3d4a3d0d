import { readConfig } from '../device/config/config-file.ts';
import { allow, disallow } from '../device/rights/allow.ts';
import type { Home } from '../home/paths.ts';
import type { Agent } from '../protocol/views.ts';
import { send } from './control/send.ts';
import type { HubClient } from './hub-client.ts';

interface Placement {
  /** A device's id or label; this home's own if absent. */
  device: string | undefined;
  cwd: string | null | undefined;
  broad: boolean;
}

/** Saves an agent. If its folder is on this home's device, the folder is allowed, unless the save fails. */
export async function saveWithFolder(
  home: Home,
  hub: HubClient,
  { device, cwd, broad }: Placement,
  save: (where: { device?: string; cwd?: string | null }) => Promise<Agent>,
): Promise<Agent> {
  if (!cwd) return save({ device, cwd });
  const local = await localDeviceOf(hub);
  const isHere = device === undefined || device === local?.id || device.toLowerCase() === local?.label.toLowerCase();
  // If it is someone else's, the same label may well name a device of the caller's on another computer.
  if (!local?.isMine || !isHere) return save({ device, cwd });
  return withFolderAllowed(home, cwd, broad, (folder) => save({ device: local.id, cwd: folder }));
}

/** The device that runs from this home, if the hub knows it. */
export async function localDeviceOf(
  hub: HubClient,
): Promise<{ id: string; label: string; isMine: boolean } | undefined> {
  const [localId, { devices }, { person }] = await Promise.all([
    hub.localDevice(),
    hub.call('GET /devices', {}),
    hub.call('GET /me', {}),
  ]);
  const local = devices.find(({ id }) => id === localId);
  return local && { id: local.id, label: local.label, isMine: local.owner.id === person.id };
}

/** Allows a folder, and takes that back if `save` fails. */
export async function withFolderAllowed<T>(
  home: Home,
  given: string,
  broad: boolean,
  save: (folder: string) => Promise<T>,
): Promise<T> {
  const countAllowed = () => readConfig(home).ceiling.folders.length;
  const before = countAllowed();
  const folder = allow(home, 'folders', given, { broad });
  const isNew = countAllowed() > before;
  try {
    await send(home, 'device', 'reload');
    return await save(folder);
  } catch (error) {
    if (isNew) {
      disallow(home, 'folders', folder);
      await send(home, 'device', 'reload');
    }
    throw error;
  }
}
