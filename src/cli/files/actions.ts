import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { findHome } from '../../home/paths.ts';
import { allPages } from '../../protocol/all-pages.ts';
import { authorText } from '../../protocol/authors.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { changeText } from '../../protocol/file-words.ts';
import { visible } from '../../protocol/text.ts';
import type { JsonFlag } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { localMinute } from '../local-time.ts';
import { printJson, printNote, report, table } from '../output.ts';
import { download, readLocal, upload, writeLocal } from './transfer.ts';

interface Options extends JsonFlag {
  base?: number;
  at?: number;
  from?: number;
  to?: number;
  output?: string;
  as?: string;
  deleted?: true;
  purge?: true;
}

async function find(path: string) {
  const hub = await connectHub(findHome(process.env));
  const { moved, ...file } = await hub.call('GET /files/at', { query: { path } });
  if (moved) throw new Failure('not_found', `${path} has been moved. Name ${file.path}.`);
  return { hub, file, id: file.id };
}

export async function list(folder: string | undefined, options: Options): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const state = options.deleted ? 'deleted' : 'present';
  const files = await allPages(async (after?: string) => {
    const page = await call('GET /files', { query: { folder, state, after } });
    return [page.files, page.next];
  });
  const rows = files.map((one) => [
    one.path,
    `${one.version}`,
    `${one.size}`,
    localMinute(one.updatedAt),
    authorText(one),
  ]);
  const none = options.deleted ? 'There are no deleted files.' : 'There are no files. Add one with `gangway file put`.';
  report(options, { files }, rows.length > 0 ? table([['PATH', 'VERSION', 'BYTES', 'CHANGED', 'BY'], ...rows]) : none);
}

export async function get(path: string, { json, at, output }: Options): Promise<void> {
  const { hub, file, id } = await find(path);
  if (file.deletedAt !== null && at === undefined)
    throw new Failure('not_found', `${file.path} has been deleted. Restore it, or add --at ${file.version}.`);
  const version = at ?? file.version;
  const bytes = await download(hub, id, version);
  const about = { id, path: file.path, version };
  if (output) {
    writeLocal(output, bytes);
    report({ json }, about, `Saved version ${version} of ${file.path} as ${output}.`);
  } else if (json) {
    printJson({ ...about, ...(isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') }) });
  } else if (!process.stdout.isTTY) {
    process.stdout.write(bytes);
  } else if (isUtf8(bytes)) {
    process.stdout.write(visible(bytes.toString().replaceAll('\r\n', '\n')));
    printNote(`(version ${version})`);
  } else throw new Failure('not_text', `${file.path} is not text. Save it with --output FILE.`);
}

export async function put(local: string, given: string | undefined, options: Options): Promise<void> {
  const path = !given || given.endsWith('/') ? (given ?? '') + basename(local) : given;
  const bytes = await readLocal(local);
  const file = await upload(await connectHub(findHome(process.env)), path, options.base ?? 0, bytes).catch((error) => {
    if (codeOf(error) !== 'conflict') throw error;
    throw new Failure('conflict', `${error.message} Name the version that you replace with --base.`);
  });
  report(options, file, `${file.path} is at version ${file.version}.`);
}

export async function history(path: string, options: Options): Promise<void> {
  const { hub, id } = await find(path);
  const versions = await allPages(async (before?: number) => {
    const page = await hub.call('GET /files/:id/versions', { id, query: { before } });
    return [page.versions, page.next];
  });
  const rows = versions.map((one) => [
    `${one.version}`,
    localMinute(one.createdAt),
    authorText(one),
    `${one.size}`,
    changeText(one),
  ]);
  report(options, { versions }, table([['VERSION', 'WHEN', 'BY', 'BYTES', 'CHANGE'], ...rows]));
}

export async function diff(path: string, { json, from, to }: Options): Promise<void> {
  const { hub, file, id } = await find(path);
  const answer = await hub.call('GET /files/:id/diff', { id, query: { from, to } });
  if (json) return printJson(answer);
  if (answer.hunks.length === 0) return printNote(`Versions ${answer.from} and ${answer.to} have the same text.`);
  // In a unified diff, an empty range is named by the line before it.
  const range = (start: number, count: number) => `${count ? start : start - 1},${count}`;
  const patch = [
    `--- ${file.path}\tversion ${answer.from}`,
    `+++ ${file.path}\tversion ${answer.to}`,
    ...answer.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ]),
    '',
  ].join('\n');
  process.stdout.write(process.stdout.isTTY ? visible(patch) : patch);
}

export async function restore(path: string, options: Options): Promise<void> {
  const { hub, file, id } = await find(path);
  if (file.deletedAt === null && options.at === undefined)
    throw new Failure('invalid_request', `${file.path} has not been deleted. Name an earlier version with --at.`);
  const body = { version: options.at, base: options.base ?? file.version, path: options.as };
  const restored = await hub.call('POST /files/:id/restore', { id, body });
  report(options, restored, `Restored ${restored.path} as version ${restored.version}.`);
}

export async function move(path: string, to: string, options: Options): Promise<void> {
  const { hub, file, id } = await find(path);
  const body = { path: to.endsWith('/') ? to + basename(file.path) : to, base: options.base ?? file.version };
  const moved = await hub.call('POST /files/:id/move', { id, body });
  report(options, moved, `Moved ${file.path} to ${moved.path}, as version ${moved.version}.`);
}

export async function remove(path: string, options: Options): Promise<void> {
  const { hub, file, id } = await find(path);
  const deleted = await hub.call('DELETE /files/:id', { id, query: { base: options.base ?? file.version } });
  if (options.purge) await hub.call('POST /files/:id/purge', { id, body: { base: deleted.version } });
  const rest = options.purge ? 'Its history is erased.' : 'Bring it back with `gangway file restore`.';
  report(options, deleted, `Deleted ${file.path}. ${rest}`);
}
