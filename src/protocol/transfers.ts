import * as z from 'zod';
import { Id } from './agent.ts';
import { Empty, limit, Ref } from './request-fields.ts';
import type { Route } from './route.ts';
import { Named } from './views.ts';

export const TRANSFER_LIMITS = {
  chunkBytes: 256 * 1024,
  pathChars: 4096,
  openPerPerson: 100,
  /** How long a transfer may stand still before it fails and its partial file is removed. */
  idleDays: 7,
  listedDays: 30,
} as const;

/** `waiting`, `sending` and `checking` may follow each other in any order. The other three are final. */
export const TransferState = z.enum(['waiting', 'sending', 'checking', 'done', 'failed', 'cancelled']);
export type TransferState = z.infer<typeof TransferState>;

const Bytes = z.int().nonnegative();
const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const Path = z
  .string()
  .min(1)
  .max(TRANSFER_LIMITS.pathChars)
  .regex(/^[^\0]*$/, 'has a NUL character');

/** One file on its way between two devices of one owner. */
export const Transfer = z.object({
  id: Id,
  from: Named,
  to: Named,
  path: z.string().describe('On the source.'),
  name: z.string(),
  state: TransferState,
  reason: z.string().nullable().describe('Why it waits or has failed, and the mend.'),
  size: Bytes.nullable().describe('Null until the source has been asked.'),
  bytes: Bytes.describe('How much the receiver has.'),
  rate: Bytes.nullable().describe('Bytes a second, while it is sending.'),
  sha256: Sha256.nullable().describe('Once both ends have agreed on it.'),
  landedAt: z.string().nullable().describe('Its path on the receiver, once it is done.'),
  createdAt: z.int(),
  endedAt: z.int().nullable(),
});
export type Transfer = z.infer<typeof Transfer>;

export const NewTransfer = z.strictObject({
  from: Ref.describe("The id or label of one of the caller's devices."),
  path: Path.describe('A file in a folder that `from` allows: absolute, or starting with ~/.'),
  to: Ref.describe('Another of them.'),
});
export type NewTransfer = z.infer<typeof NewTransfer>;

export const TRANSFER_API = {
  'POST /transfers': {
    summary: "Send a file from one of the caller's devices to another; one that a device refuses ends as `failed`",
    idempotent: true,
    body: NewTransfer,
    answer: Transfer,
  },
  'GET /transfers': {
    summary: "The caller's transfers, newest first",
    query: z.object({ before: Id.optional().describe('The `next` of the previous page.'), limit }),
    answer: z.object({ transfers: z.array(Transfer), next: Id.nullable() }),
  },
  'GET /transfers/:id': {
    summary: 'A transfer',
    query: z.object({
      wait: z.enum(['end', 'change']).optional().describe('Answer once it has ended, or changed, or after 25 s.'),
      seen: z.string().max(50).optional().describe('STATE:BYTES, from which a `change` counts. Defaults to now.'),
    }),
    answer: Transfer,
  },
  'POST /transfers/:id/cancel': {
    summary: 'Cancel a transfer; one that has ended stays as it is, and one that is landing is 409',
    answer: Transfer,
  },
} as const satisfies Record<string, Route>;

/** The `seen` of a transfer. */
export function markOf({ state, bytes }: Pick<Transfer, 'state' | 'bytes'>): string {
  return `${state}:${bytes}`;
}

/** It names a file on the receiver. */
const transfer = z.string().regex(/^\w[\w-]{0,63}$/);
/** Differs once the file has been written to or replaced. */
const stamp = z.string().max(200);
const data = z.string().max(Math.ceil(TRANSFER_LIMITS.chunkBytes / 3) * 4);
/** Null while there is more to read: ask again. */
const Sum = z.object({ sha256: Sha256.nullable() });

/** `data` is base64. A chunk is taken only at the end of the file last expected; otherwise the error is `out_of_step`. */
export const TRANSFER_RELAYS = {
  offerFile: { input: z.object({ path: Path }), result: z.object({ size: Bytes, stamp }) },
  readChunk: {
    input: z.object({ path: Path, stamp, offset: Bytes, length: Bytes.max(TRANSFER_LIMITS.chunkBytes) }),
    result: z.object({ data }),
  },
  sumSource: { input: z.object({ transfer, path: Path, stamp }), result: Sum },
  expectFile: { input: z.object({ transfer, size: Bytes }), result: z.object({ offset: Bytes }) },
  writeChunk: { input: z.object({ transfer, offset: Bytes, data }), result: Empty },
  sumPartial: { input: z.object({ transfer }), result: Sum },
  landFile: { input: z.object({ transfer, name: Path }), result: z.object({ landedAt: Path }) },
  forgetTransfer: { input: z.object({ transfer }), result: Empty },
} as const;
