import { constants, lstatSync } from 'node:fs';
import { type FileHandle, lstat, open, readdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { makePrivateFolder } from '../../home/paths.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import type { RelayInput, RelayResult } from '../../protocol/link.ts';
import { TRANSFER_LIMITS } from '../../protocol/transfers.ts';
import type { Device } from '../device.ts';
import { land } from './land.ts';
import { type Places, placesOf } from './places.ts';
import { checkRoom } from './room.ts';
import { Sums } from './sums.ts';

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR, O_WRONLY } = constants;
const STALE_MS = TRANSFER_LIMITS.idleDays * 24 * 60 * 60 * 1000;
const FULL = ['ENOSPC', 'EDQUOT', 'EFBIG'];

type Nothing = Record<string, never>;

/** The receiving end. All it needs after a restart is on disk: ID.part, and once that has landed, ID.landed. */
export class Receiver {
  private readonly sums = new Sums();
  /** Only one, so that the room that was found for it is not promised twice. */
  private expected?: RelayInput<'expectFile'>;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly device: Device) {}

  expect({ transfer, size }: RelayInput<'expectFile'>): Promise<{ offset: number }> {
    return this.receiving(async (places) => {
      this.expected = undefined;
      makePrivateFolder(places.partials);
      const offset = await withFile(partOf(places, transfer), O_WRONLY | O_CREAT, async (_, size) => size);
      await checkRoom(places, size - offset, this.device.settings.config.transfers.maxGb);
      this.expected = { transfer, size };
      return { offset };
    });
  }

  write({ transfer, offset, data }: RelayInput<'writeChunk'>): Promise<Nothing> {
    return this.receiving((places) =>
      withFile(partOf(places, transfer), O_WRONLY | O_APPEND, async (file, size) => {
        const bytes = Buffer.from(data, 'base64');
        if (this.expected?.transfer !== transfer || offset !== size || size + bytes.length > this.expected.size)
          throw new Failure('out_of_step', `The chunk at ${offset} was not expected.`);
        await file.appendFile(bytes);
        return {};
      }),
    );
  }

  sum({ transfer }: RelayInput<'sumPartial'>): Promise<RelayResult<'sumPartial'>> {
    return this.receiving((places) =>
      withFile(partOf(places, transfer), O_RDONLY, (file) => this.sums.step(transfer, file)),
    );
  }

  land({ transfer, name }: RelayInput<'landFile'>): Promise<{ landedAt: string }> {
    return this.receiving(async (places) => {
      const part = partOf(places, transfer);
      this.expected = undefined;
      makePrivateFolder(places.partials);
      const landed = await withFile(receiptOf(places, transfer), O_RDWR | O_CREAT, async (receipt, size) => {
        if (size > 0) return receipt.readFile('utf8');
        await withFile(part, O_RDWR, (file) => file.sync());
        const given = await land(part, places.folder, name);
        await receipt.writeFile(given);
        await receipt.sync();
        return given;
      });
      await rm(part, { force: true });
      return { landedAt: join(places.folder, landed) };
    });
  }

  forget({ transfer }: RelayInput<'forgetTransfer'>): Promise<Nothing> {
    return this.remove(async (places) => [partOf(places, transfer), receiptOf(places, transfer)]);
  }

  /** Removes what no hub has come back for. */
  sweep(): Promise<Nothing> {
    return this.remove(async ({ partials }) => {
      const paths = (await readdir(partials)).map((name) => join(partials, name));
      const stats = await Promise.all(paths.map((path) => lstat(path)));
      return paths.filter((_, at) => (stats[at]?.mtimeMs ?? Infinity) < Date.now() - STALE_MS);
    });
  }

  idle(): Promise<unknown> {
    return this.queue;
  }

  /** Never rejects: what it cannot remove must not hold up the next transfer, and is tried again once stale. */
  private remove(choose: (places: Places) => Promise<string[]>): Promise<Nothing> {
    return this.inOrder(async (places) => {
      for (const path of await choose(places)) await rm(path, { force: true });
      await rmdir(places.partials).catch(() => {});
    }).then(
      () => ({}),
      (err) => {
        this.device.log.warn({ err }, 'could not remove a partial file');
        return {};
      },
    );
  }

  private receiving<T>(work: (places: Places) => Promise<T>): Promise<T> {
    const { home, settings } = this.device;
    return this.inOrder(async (places) => {
      if (!settings.config.transfers.receive)
        throw new Failure('not_allowed', `Receiving files is turned off. Set transfers.receive in ${home.config}.`);
      return work(places).catch((error) => {
        throw explain(error, places);
      });
    });
  }

  private inOrder<T>(work: (places: Places) => Promise<T>): Promise<T> {
    const result = this.queue.then(() => {
      const places = placesOf(this.device);
      const link = [places.folder, places.partials].find((path) =>
        lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(),
      );
      if (link)
        throw new Failure('not_allowed', `${link} is a link. Remove it, or set transfers.folder to a real folder.`);
      return work(places);
    });
    this.queue = result.catch(() => {});
    return result;
  }
}

const partOf = ({ partials }: Places, transfer: string): string => join(partials, `${transfer}.part`);
const receiptOf = ({ partials }: Places, transfer: string): string => join(partials, `${transfer}.landed`);

async function withFile<T>(
  path: string,
  flags: number,
  work: (file: FileHandle, size: number) => Promise<T>,
): Promise<T> {
  const file = await open(path, flags | O_NOFOLLOW | O_NONBLOCK, 0o600);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || (flags & O_APPEND && stats.nlink > 1))
      throw new Failure('not_allowed', `${path} was replaced by something else. Send the file again.`);
    return await work(file, stats.size);
  } finally {
    await file.close();
  }
}

function explain(error: unknown, { folder }: Places): unknown {
  const code = codeOf(error) ?? '';
  if (FULL.includes(code))
    return new Failure(
      'disk_full',
      `The disk of ${folder} has no room for it (${code}). Make room, and send it again.`,
    );
  if (code === 'ENOENT') return new Failure('not_found', `The partial file in ${folder} is gone. Send it again.`);
  if (!/^E[A-Z]+$/.test(code)) return error;
  return new Failure(code, `${folder} cannot be written to (${code}). Mend that, or set transfers.folder to another.`);
}
