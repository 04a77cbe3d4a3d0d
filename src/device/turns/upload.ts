import { closeSync, fstatSync, read } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import type * as z from 'zod';
import { callOf } from '../../harness/call.ts';
import { newId } from '../../home/tokens.ts';
import { isInside } from '../../policy/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HUB_TOOLS } from '../../protocol/tools.ts';
import { hold } from '../held-files.ts';
import type { ToolContext } from './hub-tools.ts';

type Input = z.output<typeof HUB_TOOLS.upload_file.input>;

/** The device reads the file outside the sandbox, so it goes through the policy as the agent's own read would. */
export async function uploadFile(
  { turn, process, permit }: ToolContext,
  { from, path, base }: Input,
  signal: AbortSignal,
): Promise<unknown> {
  const { folder, writable = [] } = turn.terms?.policy ?? {};
  if (!folder) throw new Failure('denied', 'This agent has no folder to upload from. Use write_file.');
  const real = process.realPath(resolve(folder, from));
  if (![folder, process.attachments, ...writable, ...process.writable].some((root) => isInside(root, real))) {
    throw new Failure('denied', `${from} is outside the agent's folder.`);
  }
  const verdict = await permit(
    callOf(newId('stp'), 'Read', { from, path }, [{ kind: 'read', paths: [resolve(folder, from)] }, from]),
    signal,
  );
  if (!verdict.allow) throw new Failure('denied', verdict.message);

  const bytes = await readExactly(real);
  const text = bytes.toString();
  if (turn.reporter.masker.mask(text) !== text)
    throw new Failure('denied', `${from} holds a secret, so it stays on the device.`);
  return turn.hub.upload(path, base, bytes);
}

async function readExactly(path: string): Promise<Buffer> {
  // A command could have swapped a folder on the way for a link, since the path was judged.
  const held = hold(path);
  if (!held) throw new Failure('file', `${path} does not exist, or cannot be read.`);
  try {
    const info = fstatSync(held.fd);
    if (!info.isFile()) throw new Failure('file', `${path} is not an ordinary file.`);
    if (info.size > LIMITS.fileBytes)
      throw new Failure('too_large', `${path} is over ${LIMITS.fileBytes / 2 ** 20} MiB.`);
    const { buffer, bytesRead } = await promisify(read)(held.fd, Buffer.alloc(info.size), 0, info.size, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    closeSync(held.fd);
  }
}
