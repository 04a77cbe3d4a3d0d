import * as z from 'zod';
import { Id } from './agent.ts';
import { LIMITS } from './limits.ts';
import { Empty, limit, workspace } from './request-fields.ts';
import type { Route } from './route.ts';
import { HUB_TOOLS } from './tools.ts';
import { Named } from './views.ts';

export const FILE_LIMITS = {
  /** Of every version of every file in a workspace, with equal content counted once. */
  totalBytes: 2 ** 30,
  files: 5_000,
  pageFiles: 1_000,
  readChars: 30_000,
} as const;

const State = z.object({
  path: z.string(),
  version: z.int().describe('It only grows, and a path never has the same one twice.'),
  size: z.int(),
  mediaType: z.string().describe('Told from the content. All text is text/plain.'),
  person: Named.describe('Who made the change, or asked the agent that did.'),
  agent: Named.nullable(),
});

export const WorkspaceFile = State.extend({ id: Id, updatedAt: z.int(), deletedAt: z.int().nullable() });
export type WorkspaceFile = z.infer<typeof WorkspaceFile>;

export const FileVersion = State.extend({
  change: z.enum(['written', 'moved', 'deleted', 'restored']),
  createdAt: z.int(),
});
export type FileVersion = z.infer<typeof FileVersion>;

const Path = z.string().min(1).max(LIMITS.pathChars);
const Version = z.coerce
  .number<number>()
  .int()
  .nonnegative()
  .max(2 ** 31 - 1);
const base = Version.describe('The version that this replaces, or 0 for a new file. Any other is a 409 `conflict`.');
const version = Version.optional().describe('Defaults to the newest.');
const Written = WorkspaceFile.pick({ path: true, version: true });
const Hunk = z.object({
  oldStart: z.int(),
  oldLines: z.int(),
  newStart: z.int(),
  newLines: z.int(),
  lines: z.array(z.string()),
});

export const FILE_API = {
  'GET /files': {
    summary: "A workspace's files, by path",
    query: z.object({
      workspace,
      folder: z.string().max(LIMITS.pathChars).default('').describe('Only those in it, at any depth.'),
      state: z.enum(['present', 'deleted']).default('present'),
      after: Id.optional().describe('The `next` of the previous page.'),
      limit: z.coerce.number<number>().int().min(1).max(FILE_LIMITS.pageFiles).default(FILE_LIMITS.pageFiles),
    }),
    answer: z.object({ files: z.array(WorkspaceFile), next: Id.nullable() }),
  },
  'PUT /files': {
    summary: 'Write a file from its bytes',
    idempotent: true,
    query: z.object({ workspace, path: Path, base }),
    transfer: 'upload',
    answer: WorkspaceFile,
  },
  'GET /files/at': {
    summary: 'The file at a path, or else the last one that was there, which is now deleted or elsewhere',
    query: z.object({ workspace, path: Path }),
    answer: WorkspaceFile.extend({ moved: z.boolean() }),
  },
  'GET /files/:id': { summary: 'A file', answer: WorkspaceFile },
  'GET /files/:id/content': {
    summary: "A version's bytes",
    query: z.object({ version }),
    transfer: 'download',
    answer: z.unknown(),
  },
  'GET /files/:id/text': {
    summary: "A version's text",
    query: z.object({ version }),
    answer: z.object({ version: z.int(), text: z.string() }),
  },
  'GET /files/:id/versions': {
    summary: "A file's history, newest first",
    query: z.object({
      before: Version.optional().describe('The `next` of the previous page.'),
      limit,
    }),
    answer: z.object({ versions: z.array(FileVersion), next: z.int().nullable() }),
  },
  'GET /files/:id/diff': {
    summary: 'What differs between two versions of a text file',
    query: z.object({ from: Version.optional().describe('Defaults to the one before `to`. 0 is empty.'), to: version }),
    answer: z.object({ from: z.int(), to: z.int(), hunks: z.array(Hunk) }),
  },
  'POST /files/:id/move': {
    summary: 'Move or rename a file, with its history',
    body: z.strictObject({ path: Path, base }),
    answer: WorkspaceFile,
  },
  'POST /files/:id/restore': {
    summary: 'Make an earlier version the newest, or bring a deleted file back',
    body: z.strictObject({ version, base, path: Path.optional().describe('Defaults to where it is, or was.') }),
    answer: WorkspaceFile,
  },
  'DELETE /files/:id': {
    summary: 'Delete a file, and keep its history',
    query: z.object({ base }),
    answer: WorkspaceFile,
  },
  'POST /files/:id/purge': {
    summary: 'Erase a deleted file and its history for good, as an admin',
    body: z.strictObject({ base }),
    answer: Empty,
  },

  'POST /tools/list_files': {
    summary: 'Hub tool: list files',
    callers: 'turn',
    body: HUB_TOOLS.list_files.input,
    answer: z.object({
      files: z.array(WorkspaceFile.pick({ path: true, version: true, size: true })),
      folders: z.array(z.string()).optional().describe('Given in place of their files, when there are many.'),
      omitted: z.int().optional(),
    }),
  },
  'POST /tools/read_file': {
    summary: 'Hub tool: read a page of a text file',
    callers: 'turn',
    body: HUB_TOOLS.read_file.input,
    answer: Written.extend({ text: z.string(), nextOffset: z.int().optional() }),
  },
  'POST /tools/write_file': {
    summary: 'Hub tool: write a text file',
    callers: 'turn',
    idempotent: true,
    body: HUB_TOOLS.write_file.input,
    answer: Written,
  },
  'POST /tools/upload_file': {
    summary: 'Hub tool: write a file from its bytes',
    callers: 'turn',
    idempotent: true,
    query: z.object({ path: Path, base }),
    transfer: 'upload',
    answer: Written,
  },
} as const satisfies Record<string, Route>;
