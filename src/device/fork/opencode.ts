import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { type Fields, parseFields, textOf } from '../../harness/fields.ts';
import { findBinary } from '../../harness/opencode/binary.ts';
import { folderOf, foldersIn } from '../../harness/opencode/folders.ts';
import { makePrivateFolder } from '../../home/paths.ts';
import { outputOf } from '../../process/output.ts';
import { clip } from '../../protocol/text.ts';
import { realPath } from '../config/folders.ts';
import type { Carrier, Source } from './carrier.ts';

type Database = InstanceType<typeof DatabaseSync>;
type Row = Record<string, string | number | null>;

const IMPORT_MS = 120_000;
const ROWS_AT_ONCE = 100;
const ID_TIME_CHARS = 16;
/** Of a session's row: its rights, and its ties to what is not copied. */
const CLEARED = ['permission', 'share_url', 'workspace_id', 'parent_id', 'time_archived'];

const databaseIn = (env: NodeJS.ProcessEnv) => join(folderOf('DATA', env), 'opencode.db');
/** Ids start with the time, by which OpenCode orders what they name. */
const renamed = (id: unknown, mark: string) => textOf(id).slice(0, ID_TIME_CHARS) + mark;
const newMark = () => randomBytes(7).toString('hex');

export const opencode: Carrier = {
  async bringIn(source, state) {
    const folders = foldersIn(state);
    makePrivateFolder(folderOf('DATA', folders));
    const copy = new DatabaseSync(databaseIn(folders), { enableForeignKeyConstraints: false });
    return reading(source.path, (db) => extract(db, copy, source)).finally(() => copy.close());
  },

  find: async (_id, state, env) => [databaseIn(foldersIn(state)), realPath(databaseIn(env))].find(existsSync),

  async takeOut(source, program, { env, scratch }) {
    const exported = await reading(source.path, async (db) => exportOf(db, source));
    const folder = await mkdtemp(join(scratch, 'export-'));
    try {
      const file = join(folder, 'session.json');
      await writeFile(file, JSON.stringify(exported));
      const own = Object.entries({ ...env, PWD: source.cwd }).filter((pair): pair is [string, string] => !!pair[1]);
      const command = { file: program, args: ['import', file], cwd: source.cwd, env: Object.fromEntries(own) };
      const { stdout, stderr } = await outputOf(command, IMPORT_MS);
      if (stdout.includes(exported.info.id)) return exported.info.id;
      throw new Error(`\`opencode import\` failed: ${clip(stderr.trim() || stdout.trim(), 300)}`);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },

  program: async (setup) => (await findBinary(setup))?.path,
};

/** In one snapshot, since OpenCode may be writing. */
async function reading<T>(path: string, read: (db: Database) => Promise<T>): Promise<T> {
  if (realPath(path) !== path) throw new Error(`${path} is a link`);
  const db = new DatabaseSync(path, { readOnly: true, timeout: 200 });
  try {
    db.exec('pragma trusted_schema = off; begin');
    return await read(db);
  } finally {
    db.close();
  }
}

function sessionRow(db: Database, id: string): Row {
  const row = db.prepare('select * from session where id = ?').get(id);
  if (!row) throw new Error("it is no longer in OpenCode's database");
  return row;
}

/** Makes a database of the same version that holds this one session: no other, and no login. */
async function extract(db: Database, copy: Database, { id: original, cwd }: Source): Promise<string> {
  const id = renamed(original, newMark());
  const session = sessionRow(db, original);
  let count = 0;
  async function transfer(table: string, where: string, values: Row[string][], changes: Row = {}): Promise<void> {
    let insert: ReturnType<Database['prepare']> | undefined;
    for (const row of db.prepare(`select * from "${table}" ${where}`).iterate(...values)) {
      const cells = Object.keys(row).map((column) => (column in changes ? changes[column] : row[column]));
      insert ??= copy.prepare(`insert into "${table}" values (${cells.map(() => '?')})`);
      insert.run(...cells);
      if (++count % ROWS_AT_ONCE === 0) await setImmediate();
    }
  }

  copy.exec('begin');
  const schema =
    "select type, name, sql from sqlite_master where type in ('table', 'index') and name not like 'sqlite%'";
  for (const { type, name, sql } of db.prepare(`${schema} order by type desc`).all()) {
    copy.exec(sql);
    if (type === 'table' && /^\w*migrations?$/.test(name)) await transfer(name, '', []);
  }
  await transfer('project', 'where id = ?', [session.project_id ?? null], { commands: null });
  const cleared = Object.fromEntries(CLEARED.map((column) => [column, null]));
  await transfer('session', 'where id = ?', [original], { ...cleared, id, directory: cwd });
  for (const table of ['message', 'part', 'todo'])
    await transfer(table, 'where session_id = ?', [original], { session_id: id });
  copy.exec('commit');
  return id;
}

/** As `opencode export` has it. Every id is new, since the original may be in the database that takes it. */
function exportOf(db: Database, { id: original, cwd }: Source) {
  const { slug, title, version, time_created: created } = sessionRow(db, original);
  const mark = newMark();
  const sessionID = renamed(original, mark);
  const idOf = (id: unknown) => renamed(id, textOf(id).slice(ID_TIME_CHARS, ID_TIME_CHARS + 4) + mark.slice(4));
  const fieldsIn = (row: Row): Fields => {
    const data = { ...parseFields(textOf(row.data)) };
    for (const key of ['parentID', 'tail_start_id']) if (data[key]) data[key] = idOf(data[key]);
    return { ...data, id: idOf(row.id), sessionID };
  };
  const parts = db.prepare('select id, data from part where message_id = ? order by id');
  const messages = db
    .prepare('select id, data from message where session_id = ? order by time_created, id')
    .all(original)
    .map((message: Row) => ({
      info: fieldsIn(message),
      parts: parts
        .all(message.id)
        .map((part: Row): Fields => ({ ...fieldsIn(part), messageID: idOf(message.id) }))
        // OpenCode would run one that is still open.
        .filter(({ type }) => type !== 'subtask'),
    }));
  const time = { created, updated: Date.now() };
  return { info: { id: sessionID, projectID: 'global', directory: cwd, slug, title, version, time }, messages };
}
