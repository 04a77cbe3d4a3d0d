import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type DatabaseSyncInstance as Database, DatabaseSync } from '@photostructure/sqlite';
import { type Fields, parseFields, textOf } from '../../harness/fields.ts';
import { findBinary } from '../../harness/opencode/binary.ts';
import { folderOf, foldersIn } from '../../harness/opencode/folders.ts';
import { withForeignDatabase } from '../../history/stores/foreign-database.ts';
import { makePrivateFolder } from '../../home/paths.ts';
import { realPath } from '../../process/folders.ts';
import { outputOf } from '../../process/output.ts';
import { clip } from '../../protocol/text.ts';
import type { Carrier, Source } from './carrier.ts';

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
    return extract(source, copy).finally(() => copy.close());
  },

  find: async (_id, state, env) => [databaseIn(foldersIn(state)), realPath(databaseIn(env))].find(existsSync),

  async takeOut(source, program, { env, scratch }) {
    if (realPath(source.path) !== source.path) throw new Error(`${source.path} is a link`);
    const exported = withForeignDatabase(source.path, (db) => exportOf(db, source));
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

function sessionRow(db: Database, id: string): Row {
  const row = db.prepare('select * from session where id = ?').get(id);
  if (!row) throw new Error("it is no longer in OpenCode's database");
  return row;
}

/** Makes a database of the same version that holds this one session: no other, and no login. */
async function extract({ path, id: original, cwd }: Source, copy: Database): Promise<string> {
  const id = renamed(original, newMark());
  const session = withForeignDatabase(path, (db) => sessionRow(db, original));
  const select = (sql: string, ...values: Row[string][]) =>
    withForeignDatabase(path, (db) => db.prepare(sql).all(...values));

  async function transfer(table: string, where: string, values: Row[string][], changes: Row = {}): Promise<void> {
    const page = `select rowid as position_, * from "${table}" where ${where} and rowid > ? order by rowid limit ?`;
    for (let after = -1, more = true; more; await setImmediate()) {
      const rows = select(page, ...values, after, ROWS_AT_ONCE);
      for (const { position_, ...row } of rows) {
        const cells = Object.keys(row).map((column) => (column in changes ? changes[column] : row[column]));
        copy.prepare(`insert into "${table}" values (${cells.map(() => '?')})`).run(...cells);
        after = position_;
      }
      more = rows.length === ROWS_AT_ONCE;
    }
  }

  copy.exec('begin');
  const schema =
    "select type, name, sql from file.sqlite_master where type in ('table', 'index') and name not like 'sqlite%'";
  for (const { type, name, sql } of select(`${schema} order by type desc`)) {
    copy.exec(sql);
    if (type === 'table' && /^\w*migrations?$/.test(name)) await transfer(name, 'true', []);
  }
  await transfer('project', 'id = ?', [session.project_id ?? null], { commands: null });
  const cleared = Object.fromEntries(CLEARED.map((column) => [column, null]));
  await transfer('session', 'id = ?', [original], { ...cleared, id, directory: cwd });
  for (const table of ['message', 'part', 'todo'])
    await transfer(table, 'session_id = ?', [original], { session_id: id });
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
