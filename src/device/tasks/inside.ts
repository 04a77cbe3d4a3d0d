import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { childEnvironment } from '../../process/environment.ts';
import { realPath } from '../../process/folders.ts';
import { spawnChild } from '../../process/spawn.ts';
import type { Device } from '../device.ts';
import { confine, type Reach, type Surroundings } from '../warm/confine.ts';
import { removeFolder } from './remove.ts';

const OUTPUT_CHARS = 16_000;

/** A worktree, and what a command that the device runs there may reach. */
export interface Site extends Reach {
  device: Device;
  env: Record<string, string>;
  permit: Surroundings['permit'];
  notice(text: string): void;
}

export interface Ran {
  code: number | null;
  timedOut: boolean;
  /** The end of it. */
  output: string;
  stdout: string;
}

/** Whatever an agent may have left in a worktree runs, if at all, in a sandbox like the agent's own. */
export async function runInside(
  site: Site,
  [file = '', ...args]: string[],
  ms: number,
  signal: AbortSignal,
): Promise<Ran> {
  const { device, folder, terms, permit } = site;
  signal.throwIfAborted();
  const scratch = realPath(await mkdtemp(join(device.home.scratch, 'c')));
  // Beside the worktree, since what the sandbox moves out of it goes next to this.
  const state = join(`${folder}.own`, 'state');
  try {
    const sandbox = terms.policy.sandboxed ? await confine(device, site, { scratch, state, permit }) : undefined;
    const command = { file, args, cwd: folder, env: { ...childEnvironment(device.env), ...site.env, CI: 'true' } };
    sandbox?.arm();
    const child = await (sandbox ? sandbox.spawn(command) : spawnChild(command));
    let stdout = '';
    let timedOut = false;
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout = (stdout + text).slice(-OUTPUT_CHARS);
    });
    child.stdin.end();
    const timer = setTimeout(() => {
      timedOut = true;
      void child.kill();
    }, ms);
    signal.addEventListener('abort', child.kill);
    if (signal.aborted) void child.kill();
    const { code, stderr } = await child.exited;
    clearTimeout(timer);
    signal.removeEventListener('abort', child.kill);
    for (const text of (await sandbox?.sweep()) ?? []) site.notice(text);
    signal.throwIfAborted();
    return { code, timedOut, stdout, output: stdout + stderr };
  } finally {
    await removeFolder(scratch);
  }
}

/** The command line that runs a line of shell, with its errors in their place among its output. */
export function shellLine(line: string): string[] {
  return process.platform === 'win32'
    ? ['cmd.exe', '/d', '/s', '/c', line]
    : ['/bin/sh', '-c', 'exec 2>&1; command -v bash >/dev/null && exec bash -c "$0"; eval "$0"', line];
}
