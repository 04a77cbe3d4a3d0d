import { closeSync, createReadStream, createWriteStream, fstatSync } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Fields, parseFields } from '../../harness/fields.ts';
import { makePrivateFolder } from '../../home/paths.ts';
import { splitLines } from '../../process/lines.ts';
import { hold } from '../held-files.ts';

const LINE_BYTES = 64 * 2 ** 20;

/** The records of a JSONL file that is reached through no link. A torn, damaged or huge line is left out. */
export async function* readRows(path: string): AsyncGenerator<Fields> {
  const held = hold(path);
  if (!held) throw new Error(`${path} is missing, or is a link`);
  if (!fstatSync(held.fd).isFile()) {
    closeSync(held.fd);
    throw new Error(`${path} is not an ordinary file`);
  }
  const rows: Fields[] = [];
  const lines = splitLines(LINE_BYTES, (line, whole) => {
    const row = whole && parseFields(line);
    if (row) rows.push(row);
  });
  for await (const chunk of createReadStream('', { fd: held.fd })) {
    lines.push(chunk);
    yield* rows.splice(0);
  }
  lines.end();
  yield* rows;
}

/** The file appears whole or not at all. */
export async function writeRows(path: string, rows: AsyncIterable<Fields>): Promise<void> {
  makePrivateFolder(dirname(path));
  const partial = `${path}.partial`;
  async function* lines() {
    for await (const row of rows) yield `${JSON.stringify(row)}\n`;
  }
  try {
    await pipeline(lines, createWriteStream(partial, { flags: 'wx', mode: 0o600 }));
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

export async function findFile(folder: string, ending: string): Promise<string | undefined> {
  const name = (await readdir(folder, { recursive: true }).catch(() => [])).find((path) => path.endsWith(ending));
  return name && join(folder, name);
}
