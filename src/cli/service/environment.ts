import { delimiter, dirname, isAbsolute } from 'node:path';
import { readConfig } from '../../device/config/config-file.ts';
import type { Home } from '../../home/paths.ts';
import { childEnvironment } from '../../process/environment.ts';
import { HUB_SECRETS } from '../run/hub-secrets.ts';
import { harnessVariables } from './harness-variables.ts';
import type { ServiceRole } from './record.ts';

/** Our own variables that describe one process, and are not settings. */
const NOT_SETTINGS = /^GANGWAY_(HOME|SERVICE|SANDBOX|TREE|ASK_)/;

/** What a service keeps of the environment in which it is installed. */
export async function keptEnvironment(home: Home, role: ServiceRole): Promise<Record<string, string>> {
  const names = ['GANGWAY_*'];
  if (role !== 'hub') {
    const { agents, acp } = readConfig(home);
    names.push(...(await harnessVariables(process.env)));
    names.push(...[...Object.values(agents), ...Object.values(acp)].flatMap(({ env }) => env));
  }
  const kept = Object.entries(childEnvironment(process.env, names)).filter(
    ([name]) => !NOT_SETTINGS.test(name) && !(role === 'device' && HUB_SECRETS.includes(name)),
  );
  return Object.fromEntries(kept.map(([name, value]) => [name, /^path$/i.test(name) ? lastingPath(value) : value]));
}

/** Without the folders that npm adds for one script, and with that of Node, which harnesses and projects need. */
function lastingPath(path: string): string {
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder) && !/node_modules.\.bin$/.test(folder));
  return [...new Set([...folders, dirname(process.execPath)])].join(delimiter);
}
