import { Kysely, sql } from 'kysely';
import { isPostgres } from '../db/locks.ts';
import { migrateIn } from '../db/migrations.ts';
import { sqliteDialect } from '../db/sqlite.ts';
import type { Db, Tables } from '../db/tables.ts';

/** By table, each column's type. */
export type Schema = Map<string, Map<string, string>>;

/** Search's are rebuilt, and the key travels in the header, since it is wrapped for one database. */
const NOT_CARRIED = /^(migrations$|hubKeys$|search|sqlite_)/;

/**
 * What a backup of this version holds. It is read off an empty database that is migrated for the purpose, so no table
 * can be forgotten, and one that another program keeps in the same PostgreSQL database is left alone.
 */
export async function schemaAt(version: number): Promise<Schema> {
  const db = new Kysely<Tables>({ dialect: sqliteDialect(':memory:') });
  try {
    await migrateIn(db, version);
    const { rows } = await sql<{ owner: string; name: string; type: string }>`
      select t.name as owner, c.name, lower(c.type) as type from sqlite_schema t, pragma_table_info(t.name) c
      where t.type = 'table' order by t.rowid, c.cid`.execute(db);
    const schema: Schema = new Map();
    for (const { owner, name, type } of rows) {
      if (!NOT_CARRIED.test(owner)) schema.set(owner, (schema.get(owner) ?? new Map()).set(name, type));
    }
    return schema;
  } finally {
    await db.destroy();
  }
}

/** The tables that are there, whoever made them. */
async function tablesIn(db: Db): Promise<string[]> {
  const query = isPostgres(db)
    ? sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`
    : sql<{ name: string }>`select name from pragma_table_list where schema = 'main' and type in ('table', 'virtual')
        and name not like 'sqlite%'`;
  return (await query.execute(db)).rows.map(({ name }) => name);
}

/** Drops all that the migrations up to this schema have made. */
export async function dropSchema(db: Db, schema: Schema): Promise<void> {
  const ours = (await tablesIn(db)).filter(
    (name) => schema.has(name) || /^(migrations$|hubKeys$|search[A-Z])/.test(name),
  );
  if (!isPostgres(db)) {
    for (const name of ours) await sql`drop table ${sql.id(name)}`.execute(db);
    return;
  }
  const { rows } = await sql<{ name: string }>`
    select distinct tgfoid::regprocedure::text as name from pg_trigger join pg_class c on c.oid = tgrelid
    where not tgisinternal and pg_table_is_visible(c.oid) and c.relname::text = any(${ours}::text[])`.execute(db);
  await sql`drop table ${sql.join(ours.map((name) => sql.id(name)))} cascade`.execute(db);
  for (const { name } of rows) await sql`drop function ${sql.raw(name)}`.execute(db);
}

/** Lets rows come in any order, since some refer to others of their table. The result checks them all at once. */
export async function suspendReferences(db: Db, schema: Schema): Promise<() => Promise<void>> {
  if (!isPostgres(db)) {
    return async () => {
      const [broken] = (await sql<{ table: string }>`select * from pragma_foreign_key_check limit 1`.execute(db)).rows;
      if (broken) throw new Error(`a row of ${broken.table} refers to one that is missing`);
    };
  }
  const { rows } = await sql<{ owner: string; name: string; definition: string }>`
    select c.relname as owner, conname as name, pg_get_constraintdef(k.oid) as definition
    from pg_constraint k join pg_class c on c.oid = conrelid
    where contype = 'f' and pg_table_is_visible(c.oid) and c.relname::text = any(${[...schema.keys()]}::text[])`.execute(
    db,
  );
  for (const { owner, name } of rows)
    await sql`alter table ${sql.id(owner)} drop constraint ${sql.id(name)}`.execute(db);
  return async () => {
    for (const { owner, name, definition } of rows)
      await sql`alter table ${sql.id(owner)} add constraint ${sql.id(name)} ${sql.raw(definition)}`.execute(db);
  };
}
