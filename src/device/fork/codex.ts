import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { providerChosenIn } from '../../harness/codex/account.ts';
import { findBinary } from '../../harness/codex/binary.ts';
import { type Fields, fieldsOf, textOf } from '../../harness/fields.ts';
import { storesOf } from '../../history/stores/stores.ts';
import { unseenIn } from '../../process/sandbox/inside.ts';
import type { Carrier, Source } from './carrier.ts';
import { findFile, readRows, writeRows } from './rows.ts';

const MAX_ANCESTORS = 50;

export const codex: Carrier = {
  bringIn: (source, state) => copy(source, join(unseenIn(state), 'sessions')),
  find: (id, state) => findFile(join(unseenIn(state), 'sessions'), `${id}.jsonl`),
  async takeOut(source, _program, { env }) {
    const store = storesOf(env).codex;
    // In a terminal, Codex takes the provider from the session and not from its config.
    return copy(source, store, await providerChosenIn(dirname(store)));
  },
  async program(setup) {
    const binary = await findBinary(setup);
    return 'path' in binary ? binary.path : undefined;
  },
};

/** In the form that needs no database beside it. */
async function copy({ path, cwd }: Source, store: string, provider?: string): Promise<string> {
  const id = randomUUID();
  const timestamp = new Date().toISOString();
  async function* rows(): AsyncGenerator<Fields> {
    const payload = { id, session_id: id, timestamp, cwd, originator: 'gangway', cli_version: '', source: 'cli' };
    yield {
      timestamp,
      type: 'session_meta',
      payload: { ...payload, model_provider: provider, history_mode: 'legacy' },
    };
    let spoken = false;
    for await (const row of said(path, Number.POSITIVE_INFINITY, 0)) {
      spoken ||= row.type === 'response_item';
      yield row;
    }
    if (!spoken) throw new Error('it holds no messages');
  }
  const name = `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`;
  await writeRows(join(store, ...timestamp.slice(0, 10).split('-'), name), rows());
  return id;
}

/** A rollout that Codex has itself forked starts with a pointer to the part of another that it shares. */
async function* said(path: string, end: number, depth: number): AsyncGenerator<Fields> {
  for await (const { ordinal, ...row } of readRows(path)) {
    if (Number(ordinal) >= end) return;
    const payload = fieldsOf(row.payload);
    if (row.type === 'session_meta' && payload.history_base) {
      const base = fieldsOf(payload.history_base);
      const earlier = depth < MAX_ANCESTORS && (await rolloutBeside(path, textOf(base.thread_id)));
      if (!earlier) throw new Error('the session that it was forked from is gone');
      yield* said(earlier, Number(base.end_ordinal_exclusive), depth + 1);
    } else if (isSaid(row.type, payload)) yield row;
  }
}

/** Codex would restore its sandbox and approvals from the rest. Without them, it states its instructions afresh. */
function isSaid(type: unknown, payload: Fields): boolean {
  if (type === 'response_item') return payload.role !== 'developer';
  return type === 'compacted' || (type === 'event_msg' && payload.type !== 'thread_settings_applied');
}

async function rolloutBeside(path: string, id: string): Promise<string | undefined> {
  const home = /^(.*)[/\\](archived_)?sessions[/\\]/.exec(path)?.[1];
  if (!home || !id) return undefined;
  const within = (folder: string) => findFile(join(home, folder), `${id}.jsonl`);
  return (await within('sessions')) ?? within('archived_sessions');
}
