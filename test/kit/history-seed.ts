import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

/** What a row holds: someone's words, or a command with its output. */
export type Deed = { role: 'user' | 'assistant'; text: string } | { command: string; output: string };

const FOLDER = '/srv/pier';
const jsonl = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const seededId = (nth: number) => `00000000-0000-4000-8000-${String(nth).padStart(12, '0')}`;

/** The lines that each harness writes for a deed, in the shape of the pinned versions, less the fields of no use. */
export const LINES = {
  'claude-code'(deed: Deed, at: number): string {
    const row = (type: string, content: unknown) => {
      return { isSidechain: false, type, message: { role: type, content }, timestamp: new Date(at), cwd: FOLDER };
    };
    if ('role' in deed) return jsonl([row(deed.role, [{ type: 'text', text: deed.text }])]);
    return jsonl([
      row('assistant', [{ type: 'tool_use', id: `toolu_${at}`, name: 'Bash', input: { command: deed.command } }]),
      row('user', [{ tool_use_id: `toolu_${at}`, type: 'tool_result', content: deed.output }]),
    ]);
  },
  codex(deed: Deed, at: number): string {
    const row = (payload: object) => ({ timestamp: new Date(at), type: 'response_item', payload });
    if ('role' in deed)
      return jsonl([row({ type: 'message', role: deed.role, content: [{ type: 'input_text', text: deed.text }] })]);
    const call_id = `call_${at}`;
    return jsonl([
      row({ type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: deed.command }), call_id }),
      row({ type: 'function_call_output', call_id, output: deed.output }),
    ]);
  },
};

/** Starts a session's file under a scratch HOME, with deeds a second apart from `at`. Gives its path. */
export function seedFile(home: string, harness: keyof typeof LINES, id: string, at: number, deeds: Deed[]): string {
  const day = new Date(at).toISOString().slice(0, 10);
  const path =
    harness === 'codex'
      ? join(home, '.codex/sessions', ...day.split('-'), `rollout-${day}T00-00-00-${id}.jsonl`)
      : join(home, `.claude/projects/-srv-pier-${id.slice(-2)}`, `${id}.jsonl`);
  const header = harness === 'codex' ? jsonl([{ type: 'session_meta', payload: { id, cwd: FOLDER } }]) : '';
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, header + deeds.map((deed, nth) => LINES[harness](deed, at + nth * 1000)).join(''));
  return path;
}

/** OpenCode's database, with the columns and indexes that matter. It stays open, as under a running OpenCode. */
export function seedOpencode(home: string) {
  const path = join(home, '.local/share/opencode/opencode.db');
  mkdirSync(dirname(path), { recursive: true });
  const database = new DatabaseSync(path, { timeout: 20_000 });
  database.exec(`pragma journal_mode = wal; pragma synchronous = off;
    create table session (id text primary key, parent_id text, directory text, title text, time_updated integer);
    create table message (id text primary key, data text);
    create table part (id text primary key, message_id text, session_id text, time_created integer,
      time_updated integer, data text);
    create index part_session_idx on part (session_id);
    insert into message values ('user', '{"role":"user"}'), ('assistant', '{"role":"assistant"}')`);
  const session = database.prepare(`insert or ignore into session values (?, null, '${FOLDER}', '', ?)`);
  const part = database.prepare(`insert into part values (?, ?, ?, ?, ?, ?)
    on conflict (id) do update set data = excluded.data, time_updated = excluded.time_updated`);
  return {
    database,
    /** Writes a session's nth part, or changes it in place. */
    put(id: string, nth: number, at: number, deed: Deed): void {
      const data =
        'role' in deed
          ? { type: 'text', text: deed.text }
          : {
              type: 'tool',
              tool: 'bash',
              callID: `call_${nth}`,
              state: { status: 'completed', input: { command: deed.command }, output: deed.output },
            };
      session.run(id, at);
      part.run(`prt_${id}_${nth}`, 'role' in deed ? deed.role : 'assistant', id, at, at, JSON.stringify(data));
    },
  };
}
