import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import { codeOf, Failure } from '../../protocol/failure.ts';

/*
 * A backup is one gzip stream: MAGIC, then frames, each a 32-bit length and that many bytes. The first is the Header,
 * as JSON. Each Batch is a frame of JSON, in which `true` stands for a blob, followed by a frame for each blob.
 * An empty frame marks the end, and the SHA-256 of all before follows it.
 */
const MAGIC = Buffer.from('Gangway backup\n');
export const FORMAT = 1;
const MAX_FRAME_BYTES = 256 * 2 ** 20;
const CHUNK_BYTES = 256 * 1024;

const Versions = z.object({ format: z.number(), schema: z.int().positive(), gangway: z.string() });
const Header = Versions.extend({
  createdAt: z.number(),
  /** Names the computer and the home, if a device has run there. */
  origin: z.string().nullable(),
  /** The vault's, in base64. */
  key: z.string().nullable(),
  certificate: z.string().nullable(),
});
export type Header = z.infer<typeof Header>;

export type Value = string | number | null | Uint8Array;
export interface Batch {
  table: string;
  columns: string[];
  rows: Value[][];
}

/** The bytes of a backup, before they are compressed. */
export async function* encode(header: Header, batches: AsyncIterable<Batch>): AsyncGenerator<Uint8Array> {
  const hash = createHash('sha256').update(MAGIC);
  function* frame(bytes: Uint8Array): Generator<Uint8Array> {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(bytes.length);
    hash.update(length).update(bytes);
    yield length;
    if (bytes.length > 0) yield bytes;
  }
  yield MAGIC;
  yield* frame(Buffer.from(JSON.stringify(header)));
  for await (const batch of batches) {
    const blobs: Uint8Array[] = [];
    const rows = batch.rows.map((row) => row.map((one) => (one instanceof Uint8Array ? blobs.push(one) > 0 : one)));
    yield* frame(Buffer.from(JSON.stringify({ ...batch, rows })));
    for (const blob of blobs) yield* frame(blob);
  }
  yield* frame(Buffer.alloc(0));
  yield hash.digest();
}

/** Hands over each batch in turn. Resolves only if the whole file is sound, and of a schema up to `newest`. */
export async function decode(file: string, newest: number, each?: (batch: Batch) => Promise<void>): Promise<Header> {
  const stream = pipeline(createReadStream(file), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  const chunks: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  const hash = createHash('sha256');
  let rest: Buffer = Buffer.alloc(0);
  const damaged = () => new Failure('bad_backup', `${file} is cut short or damaged. Copy it again, or use another.`);
  const foreign = () => new Failure('bad_backup', `${file} is not a backup. Give one made by \`gangway backup\`.`);

  function nextChunk(): Promise<IteratorResult<Buffer>> {
    return chunks.next().catch((error) => {
      if (codeOf(error)?.startsWith('Z_')) throw /header check/.test(String(error)) ? foreign() : damaged();
      throw new Failure('file', `Cannot read ${file} (${codeOf(error)}). Check the path, and who may read it.`);
    });
  }
  async function take(length: number): Promise<Buffer> {
    if (length > MAX_FRAME_BYTES) throw damaged();
    const bytes = Buffer.allocUnsafe(length);
    for (let filled = 0; filled < length; ) {
      if (rest.length === 0) {
        const { done, value } = await nextChunk();
        if (done) throw damaged();
        rest = value;
      }
      const copied = rest.copy(bytes, filled);
      filled += copied;
      rest = rest.subarray(copied);
    }
    hash.update(bytes);
    return bytes;
  }
  const frame = async (): Promise<Buffer> => take((await take(4)).readUInt32BE());
  function parse(bytes: Buffer): unknown {
    try {
      return JSON.parse(bytes.toString());
    } catch {
      throw damaged();
    }
  }

  try {
    if (!(await take(MAGIC.length)).equals(MAGIC)) throw foreign();
    const first = parse(await frame());
    const made = Versions.safeParse(first).data;
    if (made && (made.format > FORMAT || made.schema > newest))
      throw new Failure('database_newer', `${file} was made by a newer Gangway (${made.gangway}). Update Gangway.`);
    const header = Header.safeParse(first).data;
    if (!header) throw damaged();
    for (let bytes = await frame(); bytes.length > 0; bytes = await frame()) {
      const batch = parse(bytes) as { rows?: unknown } | null;
      if (!Array.isArray(batch?.rows) || !batch.rows.every(Array.isArray)) throw damaged();
      for (const row of batch.rows) {
        for (let at = row.indexOf(true); at >= 0; at = row.indexOf(true, at)) row[at] = await frame();
      }
      await each?.(batch as Batch);
    }
    const sum = hash.copy().digest();
    if (!(await take(sum.length)).equals(sum) || rest.length > 0 || !(await nextChunk()).done) throw damaged();
    return header;
  } finally {
    stream.destroy();
  }
}
