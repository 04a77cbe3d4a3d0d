import { endianness } from 'node:os';
import { withFile } from './files.ts';

// The layouts are those of sqlite.org/walformat.html and sqlite.org/fileformat2.html.
const INDEX = { headerBytes: 48, frames: 16, salt: 32, copied: 96, bytes: 100 };
const LOG = { headerBytes: 32, pageSize: 8, salt: 16 };
const FRAME = { headerBytes: 24, salt: 8 };
const SALT_BYTES = 8;

const part = (bytes: Buffer, from: number, length: number) => bytes.subarray(from, from + length);

/**
 * True if all of a database's log has been copied into the database. A program that ends without closing leaves its
 * log behind, and SQLite then reads the whole of it each time that it opens the database without writing.
 */
export function isLogSpent(database: string): boolean {
  const index = withFile(`${database}-shm`, ({ read }) => read(0, INDEX.bytes));
  if (index.length < INDEX.bytes) return false;
  const count = (at: number) => (endianness() === 'LE' ? index.readUInt32LE(at) : index.readUInt32BE(at));
  // The header is kept twice, and the two differ while it is written.
  const whole = part(index, 0, INDEX.headerBytes).equals(part(index, INDEX.headerBytes, INDEX.headerBytes));
  if (!whole || count(INDEX.frames) !== count(INDEX.copied)) return false;
  const salt = part(index, INDEX.salt, SALT_BYTES);
  return withFile(`${database}-wal`, ({ read }) => {
    const header = read(0, LOG.headerBytes);
    if (!part(header, LOG.salt, SALT_BYTES).equals(salt)) return false;
    // After a crash the log can hold more than its index knows of.
    const next = LOG.headerBytes + count(INDEX.frames) * (FRAME.headerBytes + header.readUInt32BE(LOG.pageSize));
    return !read(next + FRAME.salt, SALT_BYTES).equals(salt);
  });
}
