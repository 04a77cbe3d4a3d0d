import { join, resolve } from 'node:path';
import { expandHome } from '../../process/folders.ts';
import type { Device } from '../device.ts';

export interface Places {
  folder: string;
  /** Inside the folder, so that landing never crosses file systems. */
  partials: string;
}

/** No agent may work in GANGWAY_HOME, so by default none finds a received file among its code or its settings. */
export function placesOf({ home, settings }: Pick<Device, 'home' | 'settings'>): Places {
  const folder = resolve(expandHome(settings.config.transfers.folder ?? join(home.root, 'received')));
  return { folder, partials: join(folder, '.gangway-partial') };
}
