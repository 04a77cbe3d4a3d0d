import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { SocketConstructorOpts } from 'node:net';
import { constants as system } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { privateFiles } from '../process/private-files.ts';
import { readStat } from '../process/table.ts';
import { watchedTreeId } from '../process/watchdog.ts';
import { codeOf } from '../protocol/failure.ts';
import { type Exit, hangUp, type Launch, type Output, type Program } from './program.ts';

/** The binding of node-pty. Its own class drops what has not been read 200 ms after the program has ended. */
interface Binding {
  fork(
    ...given: [
      file: string,
      args: string[],
      env: string[],
      cwd: string,
      cols: number,
      rows: number,
      uid: number,
      gid: number,
      utf8: boolean,
      helper: string,
      exited: (code: number, signal: number) => void,
    ]
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, width: number, height: number): void;
  process(fd: number, name?: string): string | undefined;
}

const READ_BYTES = 65_536;
/** More than a terminal's own buffer, so a descendant that got away cannot keep the last read going. */
const LAST_READS = 64;

/** Undefined where there is no build for this system. */
export function loadPty(): { binding: Binding; helper: string } | undefined {
  try {
    const require = createRequire(import.meta.url);
    const platform = `${process.platform}-${process.arch}`;
    const { native } = require('@lydell/node-pty') as { native: Binding | null };
    const entry = createRequire(require.resolve('@lydell/node-pty')).resolve(`@lydell/node-pty-${platform}`);
    return native
      ? { binding: native, helper: join(dirname(entry), '../prebuilds', platform, 'spawn-helper') }
      : undefined;
  } catch {
    return undefined;
  }
}

export function startOnPty(
  { binding, helper }: NonNullable<ReturnType<typeof loadPty>>,
  { file, args, cwd, env }: Launch,
  [cols, rows]: [number, number],
  output: Output,
): Program {
  const id = watchedTreeId();
  const born = performance.now();
  const variables = Object.entries({ ...env, GANGWAY_TREE: id }).map(([name, value]) => `${name}=${value}`);
  let exited = (_exit: Exit): void => {};
  const { fd, pid, pty } = binding.fork(
    file,
    args,
    variables,
    cwd,
    cols,
    rows,
    -1,
    -1,
    true,
    helper,
    (code, number) => {
      const signal = Object.entries(system.signals).find(([, known]) => known === number)?.[0] ?? null;
      root.exitCode = code;
      exited({ exitCode: number ? null : code, signal });
    },
  );
  privateFiles.add(fd);
  const root = {
    pid,
    exitCode: null as number | null,
    signalCode: null,
    kill: (signal?: NodeJS.Signals) => send(signal),
  };
  function send(signal?: NodeJS.Signals): boolean {
    try {
      return root.exitCode === null && process.kill(pid, signal);
    } catch {
      return false;
    }
  }
  const kill = hangUp({ root, mark: `GANGWAY_TREE=${id}`, since: readStat(pid)?.started ?? 0, born });

  // While this end is open the terminal does not hang up, which Node would take for the end of output that is unread.
  let far: number;
  try {
    far = openSync(pty, constants.O_RDWR | constants.O_NOCTTY);
  } catch (error) {
    privateFiles.delete(fd);
    closeSync(fd);
    void kill();
    throw error;
  }
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const onread = { buffer, callback: (size: number) => void output(buffer.subarray(0, size)) };
  const stream = new ReadStream(fd, { onread } as SocketConstructorOpts).on('error', () => {}).resume();
  stream.once('close', () => privateFiles.delete(fd));

  function readRest(): void {
    try {
      for (let reads = 0, size = 1; reads < LAST_READS && size > 0 && !stream.destroyed; reads++) {
        size = readSync(fd, buffer);
        output(buffer.subarray(0, size));
      }
    } catch {
      // There is no more.
    }
  }

  const ended = new Promise<Exit>((resolve) => {
    exited = resolve;
  }).then(async (exit) => {
    await kill();
    readRest();
    privateFiles.delete(fd);
    stream.removeAllListeners('close').destroy();
    closeSync(far);
    return exit;
  });

  /** Not through the stream, whose writes to a terminal block the event loop. */
  async function writeAll(bytes: Buffer): Promise<void> {
    for (let at = 0, waits = 0; at < bytes.length && !stream.destroyed; ) {
      try {
        at += writeSync(fd, bytes, at);
        waits = 0;
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN') return;
        await sleep(Math.min(50, waits++));
      }
    }
  }
  let writing: Promise<void> | undefined;

  return {
    ended,
    kill,
    pause: () => void stream.pause(),
    resume: () => void stream.resume(),
    terminal: {
      write(bytes) {
        const done = (writing ? writing.then(() => writeAll(bytes)) : writeAll(bytes)).then(() => {
          if (writing === done) writing = undefined;
        });
        writing = done;
        return done;
      },
      resize: (cols, rows) => void (stream.destroyed || binding.resize(fd, cols, rows, 0, 0)),
      foreground: () =>
        stream.destroyed ? undefined : basename(binding.process(fd, pty) ?? '').replace(/^-/, '') || undefined,
    },
  };
}
