import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { codeOf } from '../../protocol/failure.ts';
import { visible } from '../../protocol/text.ts';
import { examples, type JsonFlag, jsonOption, wholeNumber } from '../help.ts';
import { printNote } from '../output.ts';

interface Options extends JsonFlag {
  follow?: true;
  lines: number;
}

type Entry = Record<string, unknown>;

const NAMES = ['gangway.log', 'hub.log', 'device.log'];
const LEVELS: Record<string, string> = { 10: 'trace', 20: 'debug', 30: 'info', 40: 'warn', 50: 'error', 60: 'fatal' };
const LOOK_MS = 200;
const READ_BYTES = 16 * 1024 * 1024;

export function define(command: Command): void {
  command
    .description('show the log of whatever runs, or ran, from this home')
    .option('-f, --follow', 'go on printing new lines')
    .option('-n, --lines <N>', 'how many earlier lines to show', wholeNumber(0), 50)
    .addOption(jsonOption('print each entry as a line of JSON'))
    .addHelpText('after', examples('gangway logs -f', "gangway logs -n 1000 --json | jq 'select(.level >= 40)'"))
    .action(logs);
}

async function logs(options: Options): Promise<void> {
  const home = findHome(process.env);
  const last = <T>(items: T[]) => items.slice(Math.max(0, items.length - options.lines));
  const print = (entries: Entry[]) => {
    const text = entries.map((entry) => `${visible(options.json ? JSON.stringify(entry) : readable(entry))}\n`);
    return new Promise<boolean>((resolve) => process.stdout.write(text.join(''), (error) => resolve(!error)));
  };

  const paths = NAMES.map((name) => join(home.logs, name));
  const tails = paths.map(tailOf);
  const earlier = tails.map((tail, index) => {
    const lines = tail();
    return last(lines.length < options.lines ? [...tailOf(`${paths[index]}.1`)(), ...lines] : lines);
  });
  if (options.lines > 0 && earlier.flat().length === 0) printNote(`Nothing has been logged in ${home.logs} yet.`);

  let read = await print(last(merge(earlier)));
  while (options.follow && read) {
    await delay(LOOK_MS);
    const entries = merge(tails.map((tail) => tail()));
    if (entries.length > 0) read = await print(entries);
  }
}

/** Each call gives the whole lines that are new. It finishes a file that was rotated before it opens the next. */
function tailOf(path: string): () => string[] {
  let open: { file: number; at: number } | undefined;

  return function next(): string[] {
    try {
      open ??= { file: openSync(path, 'r'), at: 0 };
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
    const named = statSync(path, { throwIfNoEntry: false });
    const { size, ino } = fstatSync(open.file);
    const from = Math.max(size < open.at ? 0 : open.at, size - READ_BYTES);
    const buffer = Buffer.alloc(size - from);
    readSync(open.file, buffer, 0, buffer.length, from);
    const whole = buffer.lastIndexOf('\n') + 1;
    open.at = from + whole;
    const lines = buffer.toString('utf8', 0, whole).split('\n').filter(Boolean);
    if (named?.ino === ino) return lines;
    closeSync(open.file);
    open = undefined;
    return [...lines, ...next()];
  };
}

/** By time, while each file keeps its own order: a damaged line has no time, and a clock can step back. */
function merge(files: string[][]): Entry[] {
  const timed = files.flatMap((lines) => {
    let at = 0;
    return lines.map(parse).map((entry) => {
      at = Math.max(at, Date.parse(String(entry.time)) || 0);
      return { at, entry };
    });
  });
  return timed.sort((a, b) => a.at - b.at).map(({ entry }) => entry);
}

function parse(line: string): Entry {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Entry) : { msg: line };
  } catch {
    return { msg: line };
  }
}

function readable({ time, level, role, msg, pid: _pid, ...fields }: Entry): string {
  const date = new Date(String(time));
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19).replace('T', ' ');
  const word = (value: unknown) =>
    typeof value === 'string' && /^[^\s"]+$/.test(value) ? value : JSON.stringify(value);
  const details = Object.entries(fields).map(([name, value]) => `${name}=${word(value)}`);
  const parts = [local, LEVELS[String(level)]?.padEnd(5), role && `${role}:`, msg, ...details];
  return parts.filter(Boolean).join(' ').replaceAll('\n', '\\n');
}
