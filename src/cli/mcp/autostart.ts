import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import { readLogin } from '../../home/login.ts';
import type { Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { send } from '../control/send.ts';
import { ENTRY } from '../daemon.ts';
import { readServices } from '../service/record.ts';

/** Of several that start at once, each can lose the lock to another's look at it. */
const TRIES = 3;

/** Starts this home's device in the background unless it runs: with a hub of its own, if it knows of no other. */
export async function ensureDaemon(home: Home, port: number | undefined): Promise<void> {
  let problem = '';
  for (let tries = 0; !(await send(home, 'device', 'status')); tries++) {
    if (tries === TRIES) throw new Failure('not_running', `Gangway could not be started. ${problem}`);
    const paired = existsSync(home.pairing);
    const hub = await send(home, 'hub', 'status');
    if (hub?.device) return;
    if (!paired && (hub || readLogin(home))) {
      throw new Failure('not_paired', 'This computer is not a device of its hub. Run `gangway pair`.');
    }
    if (readServices(home).some(({ role }) => role !== 'hub')) {
      throw new Failure('not_running', "Gangway's service is not running. See `gangway service status`.");
    }
    const args = paired ? ['start', '--no-open'] : ['up'];
    problem = await launch(home, [...args, '--daemon', ...(port === undefined ? [] : [`--port=${port}`])]);
  }
}

/** By way of a command that then ends, since a harness may end every descendant of its servers. Gives its errors. */
async function launch(home: Home, args: string[]): Promise<string> {
  const { keptEnvironment } = await import('../service/environment.ts');
  const env = { ...(await keptEnvironment(home, 'device')), GANGWAY_HOME: home.root };
  return new Promise((resolve) => {
    const options = { env, cwd: parse(home.root).root, windowsHide: true };
    execFile(process.execPath, [ENTRY, ...args], options, (_error, _ready, stderr) =>
      resolve(stderr.replace(/^gangway: /, '').trim()),
    );
  });
}
