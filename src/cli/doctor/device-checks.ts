import { Config } from '../../device/config/config.ts';
import { readConfig } from '../../device/config/config-file.ts';
import { readSecrets } from '../../device/config/secrets.ts';
import type { Home } from '../../home/paths.ts';
import { examineSandbox } from '../../process/sandbox/examine.ts';
import { type Check, checked } from '../../protocol/checks.ts';
import { laneChecks } from './lane-checks.ts';

/** Whether this computer can do a turn's work. It needs nothing to be running. */
export async function deviceChecks(home: Home, env: NodeJS.ProcessEnv): Promise<Check[]> {
  let config = Config.parse({});
  const ofConfig = await checked('config.json', () => {
    config = readConfig(home);
    return `allowed folders: ${config.ceiling.folders.length}`;
  });
  const [lanes, sandbox] = await Promise.all([laneChecks(home, env, config), examineSandbox(env, home.root)]);
  return [ofConfig, await checked('secrets.json', () => `secrets: ${readSecrets(home).size}`), ...lanes, ...sandbox];
}
