import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { findBinary } from '../../harness/claude-code/binary.ts';
import { forkPath } from '../../harness/claude-code/fork-path.ts';
import { type Fields, fieldsOf, textOf } from '../../harness/fields.ts';
import { storesOf } from '../../history/stores/stores.ts';
import { realPath } from '../../process/folders.ts';
import type { Carrier, Source } from './carrier.ts';
import { findFile, readRows, writeRows } from './rows.ts';

const SAID = ['user', 'assistant', 'system', 'attachment'];
/** A system prompt to use again, and a call to run on resuming. */
const BINDING = ['prompt_snapshot', 'hook_deferred_tool'];
const SLUG_CHARS = 200;

const projectsOf = (env: NodeJS.ProcessEnv) => realPath(storesOf(env)['claude-code']);

export const claudeCode: Carrier = {
  bringIn: (source, state) => copy(source, (id) => forkPath(state, id)),
  find: async (id, state, env) =>
    (await findFile(join(state, 'projects'), `${id}.jsonl`)) ?? findFile(projectsOf(env), `${id}.jsonl`),
  takeOut(source, _program, { env }) {
    const slug = source.cwd.replace(/[^a-zA-Z0-9]/g, '-').slice(0, SLUG_CHARS);
    return copy(source, (id) => join(projectsOf(env), slug, `${id}.jsonl`));
  },
  program: async ({ env }) => (await findBinary(env))?.path,
};

async function copy({ path, cwd }: Source, target: (id: string) => string): Promise<string> {
  const sessionId = randomUUID();
  async function* rows(): AsyncGenerator<Fields> {
    let spoken = false;
    for await (const { permissionMode: _, ...row } of readRows(path)) {
      if (!SAID.includes(textOf(row.type))) continue;
      spoken ||= row.type === 'user';
      // Emptied and not dropped, since the next row names it as its parent.
      const binds = BINDING.includes(textOf(fieldsOf(row.attachment).type));
      yield { ...row, ...(binds && { attachment: { type: 'session_context', context: {} } }), sessionId, cwd };
    }
    if (!spoken) throw new Error('it holds no messages');
  }
  await writeRows(target(sessionId), rows());
  return sessionId;
}
