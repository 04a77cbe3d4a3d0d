import { amountOf, type Fields, fieldsOf, listOf, parseFields, textOf } from '../../harness/fields.ts';
import type { HistoryItem } from '../../protocol/history.ts';
import { sideText } from './files.ts';
import { answered, called, childKey, contentText, type Stamp, said } from './items.ts';
import type { Format } from './jsonl.ts';

const NAMES_BYTES = 8 * 1024 * 1024;
/** What Codex says in the user's name. Newer versions also mark where each block came from. */
const CONTEXT =
  /^\s*(<\/?(environment_context|user_instructions|turn_aborted|subagent_notification|user_shell_command|skill|image)[ >]|# AGENTS\.md instructions)/;
const COMMAND_HEAD = /^(?:(?:Chunk ID|Wall time|Process|Original token|Exit code|Total output)\b.*\n)+Output:\n/;

export const codex: Format = {
  folders: /^\d+(\/\d+){0,2}$/,
  idAt: (path) =>
    /^(?:\d+\/){0,3}rollout-[^/]*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})[^/]*\.jsonl$/.exec(path)?.[1],
  wordless: /"payload":\{"type":"(\w+_call_output|reasoning)"|"type":"(event_msg|turn_context|world_state|compacted)"/,
  reader(_, firstRow) {
    // A fork goes on with its ancestors' headers, and a sub-agent with the history that it was given.
    const header = fieldsOf(firstRow().payload);
    const firstOwn = amountOf(header.subagent_history_start_ordinal);
    const spawn = fieldsOf(fieldsOf(fieldsOf(header.source).subagent).thread_spawn);
    const parent = spawn.parent_thread_id ?? (header.thread_source === 'user' ? '' : header.parent_thread_id);
    const facts = { folder: textOf(header.cwd), parent: textOf(parent) };
    return (row, stamp) => {
      const inherited = typeof row.ordinal === 'number' && row.ordinal < firstOwn;
      return { items: inherited ? [] : itemsOf(row.type, fieldsOf(row.payload), stamp(0)), facts };
    };
  },
};

/** The names of threads, by id, from `session_index.jsonl`. */
export function threadNames(path: string): Map<string, string> {
  const rows = sideText(path, NAMES_BYTES).split('\n').map(parseFields);
  return new Map(rows.map((row) => [textOf(row?.id), textOf(row?.thread_name)]));
}

function itemsOf(type: unknown, payload: Fields, stamp: Stamp): HistoryItem[] {
  if (type === 'compacted') return said(stamp, 'notice', 'The conversation was compacted.');
  if (type === 'event_msg' && payload.type === 'turn_aborted') return said(stamp, 'notice', 'Interrupted.');
  if (type !== 'response_item') return [];
  const { call_id: call, name, role } = payload;
  switch (payload.type) {
    case 'message':
      if (role === 'user') return said(stamp, role, typedIn(payload));
      return role === 'assistant' && payload.channel !== 'analysis'
        ? said(stamp, role, contentText(payload.content))
        : [];
    case 'function_call':
      return [called(stamp, call, name, parseFields(textOf(payload.arguments)) ?? textOf(payload.arguments))];
    case 'custom_tool_call':
      return [called(stamp, call, name, textOf(payload.input))];
    case 'local_shell_call':
      return [called(stamp, call, 'shell', fieldsOf(payload.action))];
    case 'web_search_call':
      return [called(stamp, stamp.id, 'web_search', fieldsOf(payload.action))];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [resultOf(stamp, call, contentText(payload.output))];
    default:
      return [];
  }
}

function typedIn({ content, internal_chat_message_metadata_passthrough: marks }: Fields): string {
  const origins = listOf(fieldsOf(marks).content_item_metadata).map(({ provenance }) => fieldsOf(provenance).type);
  const injected = (nth: number) => ['harness', 'agents_md', 'tool'].includes(textOf(origins[nth]));
  return contentText(listOf(content).filter(({ text }, nth) => !injected(nth) && !CONTEXT.test(textOf(text))));
}

function resultOf(stamp: Stamp, call: unknown, text: string): HistoryItem {
  const head = COMMAND_HEAD.exec(text.slice(0, 500))?.[0] ?? '';
  const { agent_id: agent, output, metadata } = (text.startsWith('{') && parseFields(text)) || {};
  const failed = /(with code|Exit code:) -?[1-9]/.test(head) || Boolean(fieldsOf(metadata).exit_code);
  return answered(
    stamp,
    call,
    metadata && textOf(output) ? textOf(output) : text.slice(head.length),
    failed,
    childKey('codex', agent),
  );
}
