import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import type { Scratch } from '../test/kit/stack.ts';
import { timed } from './sampling.ts';

const LINE = `${'0123456789'.repeat(10).slice(1)}\n`;
const LINES = 500_000;

/** A shell of which the last bytes of output are kept. */
export interface Shell {
  readonly offset: number;
  type(text: string): void;
  until(holds: () => boolean): Promise<void>;
  readonly text: string;
}

/** `show` takes each piece of its output. */
export function shellOf(type: (text: string) => void): Shell & { show(data: string): void } {
  const changes = new EventEmitter();
  const shell = {
    offset: 0,
    text: '',
    type,
    async until(holds: () => boolean) {
      while (!holds()) await once(changes, 'change');
    },
    show(data: string) {
      shell.offset += data.length;
      // Enough for a command's last line and a long prompt, which may come in one piece.
      shell.text = shell.text.slice(-512) + data.slice(-512).toString();
      changes.emit('change');
    },
  };
  return shell;
}

export function bareShell({ env }: Scratch, cwd: string): Shell & { close(): void } {
  const pty = spawn('/bin/sh', ['-l'], { cwd, env, cols: 120, rows: 30, encoding: null });
  const shell = shellOf((text) => pty.write(text));
  pty.onData(shell.show);
  return Object.assign(shell, { close: () => pty.kill('SIGKILL') });
}

let runs = 0;

export function run(shell: Shell, command: string): Promise<void> {
  const mark = `${++runs}-over`;
  shell.type(`${command}; echo ${runs}-"over"\n`);
  return shell.until(() => shell.text.includes(mark));
}

export function echo(shell: Shell): Promise<number> {
  const { offset } = shell;
  return timed(() => {
    shell.type(' ');
    return shell.until(() => shell.offset > offset);
  });
}

export async function flood(shell: Shell): Promise<number> {
  const { offset } = shell;
  const time = await timed(() => run(shell, 'cat large'));
  if (shell.offset - offset < LINES * (LINE.length + 1)) throw new Error('Some of the output did not arrive.');
  return time;
}

/** The 50 MB that `flood` prints, for a shell in this folder. */
export function writeFlood(folder: string): void {
  writeFileSync(join(folder, 'large'), LINE.repeat(LINES));
}
