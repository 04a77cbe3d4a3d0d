import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { homeOf } from '../../harness/locate.ts';
import { findHome, type Home } from '../../home/paths.ts';
import { childEnvironment } from '../../process/environment.ts';
import { outputOf } from '../../process/output.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { HUB_SERVER } from '../../protocol/mcp.ts';
import { clip } from '../../protocol/text.ts';
import { ENTRY } from '../daemon.ts';
import { oneLine } from '../output.ts';
import { dashboardCommandFile, REGISTERED, type Registered, type Registrar, registrars } from './registrars.ts';

const TIMEOUT_MS = 60_000;

const DASHBOARD_COMMAND = `---
description: Open the Gangway dashboard in your browser
allowed-tools: mcp__${HUB_SERVER}__open_dashboard
disable-model-invocation: true
---
Call the tool mcp__${HUB_SERVER}__open_dashboard, and tell its outcome in one line.
`;

export interface Outcome {
  harness: Registered;
  state: 'added' | 'updated' | 'unchanged' | 'removed' | 'not registered' | 'not installed' | 'failed';
  problem?: string;
}

/** Adds the server to the harnesses named, or to all that are installed; or removes it. One's failure stops no other. */
export function register(home: Home, names: string[], action: 'install' | 'uninstall'): Promise<Outcome[]> {
  const unknown = names.find((name) => !REGISTERED.some((harness) => harness === name));
  if (unknown) {
    const mend = `Name any of ${REGISTERED.join(', ')}; in another, add \`gangway mcp\` as a stdio server yourself.`;
    throw new Failure('usage', `Gangway cannot register with "${unknown}". ${mend}`);
  }
  const all = registrars(home, process.env);
  const chosen = REGISTERED.filter((harness) => names.length === 0 || names.includes(harness));
  return Promise.all(
    chosen.map(async (harness): Promise<Outcome> => {
      try {
        const state = await (action === 'install' ? add(home, all[harness], names.length > 0) : remove(all[harness]));
        if (harness === 'claude-code' && state !== 'not installed') setDashboardCommand(action === 'install');
        return { harness, state };
      } catch (error) {
        return { harness, state: 'failed', problem: clip(oneLine(stripVTControlCharacters(messageOf(error))), 500) };
      }
    }),
  );
}

async function add(home: Home, registrar: Registrar, named: boolean): Promise<Outcome['state']> {
  const command = [process.execPath, ENTRY, 'mcp'];
  const root = home.root === findHome({}).root ? undefined : home.root;
  const isRight = () => isDeepStrictEqual(registrar.read(), { command, home: root });
  if (isRight()) return 'unchanged';
  const program = await registrar.program();
  if (!named && program?.source !== 'own') return 'not installed';
  const state = (await remove(registrar)) === 'removed' ? 'updated' : 'added';
  await run(program?.path, registrar.add(command, root ? [`GANGWAY_HOME=${root}`] : []), isRight);
  return state;
}

async function remove(registrar: Registrar): Promise<Outcome['state']> {
  if (!registrar.read()) return 'not registered';
  if (typeof registrar.remove === 'function') registrar.remove();
  else await run((await registrar.program())?.path, registrar.remove, () => !registrar.read());
  return 'removed';
}

/** Some of these commands exit with 0 whatever happened, so their settings are the proof. */
async function run(file: string | undefined, args: string[], worked: () => boolean): Promise<void> {
  if (!file) throw new Failure('not_found', 'Its program was not found, or is too old. See `gangway lanes`.');
  const env = childEnvironment(process.env, ['*']);
  const { stdout, stderr } = await outputOf({ file, args, cwd: homeOf(env), env }, TIMEOUT_MS);
  if (!worked()) throw new Failure('failed', `\`${file} mcp ${args[1]}\` did not work. It said: ${stderr} ${stdout}`);
}

function setDashboardCommand(present: boolean): void {
  const file = dashboardCommandFile(process.env);
  const folder = dirname(file);
  if (present) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, DASHBOARD_COMMAND);
    return;
  }
  rmSync(file, { force: true });
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
