import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from '../figure.ts';
import { HAPI, HAPI_BINARY, HAPI_FOLDER } from '../peer/hapi.ts';

/** It downloads another project's program, and runs it. */
export const onRequest = true;

/** Only loopback, no root, and no process that outlives the run. */
const APART = '--dev-bind / / --unshare-net --unshare-pid --proc /proc --unshare-user --uid 1000 --gid 1000';

const GIVE_UP_MS = 300_000;

export async function measure(): Promise<Figure[]> {
  if (process.platform !== 'linux') throw new Error('The case "peer" needs a network namespace. Run it on Linux.');
  if (!existsSync(HAPI_BINARY)) {
    const flags = ['--prefix', HAPI_FOLDER, '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, HAPI], { stdio: ['ignore', 2, 2] });
  }
  const { PATH, GANGWAY_DIST, CHROMIUM } = process.env;
  const command = [process.execPath, '--import', 'tsx', join(import.meta.dirname, '../peer/main.ts')];
  const output = execFileSync('bwrap', [...APART.split(' '), '--die-with-parent', ...command], {
    env: { PATH, GANGWAY_DIST, CHROMIUM, HOME: join(HAPI_FOLDER, 'home') },
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    timeout: GIVE_UP_MS,
  });
  return JSON.parse(output);
}
