import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { DatabaseSync } from '@photostructure/sqlite';
import { fieldsOf, parseFields, textOf } from '../../harness/fields.ts';
import { folderOf } from '../../harness/opencode/folders.ts';
import { HUB_SERVER } from '../../protocol/mcp.ts';
import type { Ids, ToolRequest } from './caller.ts';

/** A call is made before its record has been written. */
const LOOKS = 8;
const LOOK_MS = 150;
const RECENT_MS = 2_000;

const RECENT_PARTS = `
  SELECT session_id AS session, data FROM (SELECT * FROM part ORDER BY rowid DESC LIMIT 200) AS recent
  WHERE time_updated >= ? AND (SELECT directory FROM session WHERE id = recent.session_id) = ?`;

const TOP_SESSION = `
  WITH RECURSIVE line(id, parent) AS (
    SELECT id, parent_id FROM session WHERE id = ?
    UNION SELECT session.id, parent_id FROM session JOIN line ON session.id = line.parent
  ) SELECT id FROM line WHERE parent IS NULL`;

/** OpenCode names no session to a server, but its database shows which one is making this very call, if only one is. */
export async function openCodeIds(env: NodeJS.ProcessEnv, request: ToolRequest): Promise<Ids | undefined> {
  const since = Date.now() - RECENT_MS;
  const path = join(folderOf('DATA', env), 'opencode.db');
  const database = new DatabaseSync(path, { readOnly: true, timeout: LOOK_MS });
  try {
    for (let look = 0; look < LOOKS; look++) {
      await delay(LOOK_MS);
      const parts = database.prepare(RECENT_PARTS).all(since, process.cwd());
      const [id, rival] = new Set(parts.filter(({ data }) => isCall(data, request)).map((row) => textOf(row.session)));
      if (rival) return undefined;
      if (!id) continue;
      const session = textOf(database.prepare(TOP_SESSION).get(id)?.id);
      return { session, subAgent: id === session ? undefined : id };
    }
    return undefined;
  } finally {
    database.close();
  }
}

function isCall(data: unknown, request: ToolRequest): boolean {
  const part = parseFields(textOf(data));
  const { status, input } = fieldsOf(part?.state);
  return (
    part?.tool === `${HUB_SERVER}_${request.name}` &&
    status === 'running' &&
    isDeepStrictEqual(input, request.arguments ?? {})
  );
}
