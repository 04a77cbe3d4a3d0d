import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { ModelRequest, Reply, ToolUse } from './model.ts';
import { writeError } from './model-error.ts';

type Content = string | { text?: string }[];

interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

interface Item {
  type?: string;
  id?: string;
  call_id?: string;
  role?: string;
  content?: Content;
  output?: Content;
  tools?: Tool[];
}

interface Body {
  model: string;
  instructions?: string;
  input: Item[];
  tools?: Tool[];
}

export const PATH = /\/responses$/;

const CALL_USAGE = {
  input_tokens: 120,
  input_tokens_details: { cached_tokens: 20 },
  output_tokens: 10,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 130,
};

/** What Codex itself says in the user's name. */
const CONTEXT = /^(<(environment_context|turn_aborted|subagent_notification)>|# AGENTS\.md instructions)/;

export function readRequest(body: unknown) {
  const { model, instructions = '', input, tools = [] } = body as Body;
  const prompts = input.map(({ role, content = '' }) => (role === 'user' ? textOf(content, CONTEXT) : ''));
  const latest = prompts.findLastIndex(Boolean);
  const since = input.slice(latest + 1);
  const rules = input.filter(({ role, content }) => content && (role === 'developer' || role === 'system'));
  // The items of one reply follow each other.
  const replies = since.filter((item, at) => isModels(item) && !isModels(since[at - 1]));
  return {
    model,
    system: [instructions, ...rules.map(({ content = '' }) => textOf(content))].join('\n'),
    prompt: prompts[latest] ?? '',
    step: replies.length,
    messages: input.flatMap(({ role, content }) => (role && content ? { role, text: textOf(content) } : [])),
    toolResults: since.flatMap(({ output }) => (output === undefined ? [] : { text: textOf(output), isError: false })),
    tools: namesOf([...tools, ...input.flatMap((item) => item.tools ?? [])]),
    body,
  };
}

export async function writeReply(response: ServerResponse, request: ModelRequest, reply: Reply): Promise<void> {
  if (writeError(response, reply)) return;

  const send = (type: string, fields: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const calls = [...(reply.tool ? [{ tool: reply.tool, input: reply.input }] : []), ...(reply.tools ?? [])];
  const head = { id: newId('resp'), model: request.model, created_at: Math.floor(Date.now() / 1000) };
  let index = 0;

  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  send('response.created', { response: head });
  if (reply.text !== undefined) {
    const item = { type: 'message', id: newId('msg'), role: 'assistant', content: [] };
    let text = '';
    send('response.output_item.added', { output_index: index, item });
    for await (const delta of typeof reply.text === 'string' ? reply.text.split(/(?<=\s)(?=\S)/) : reply.text) {
      if (response.destroyed) return;
      text += delta;
      send('response.output_text.delta', { item_id: item.id, output_index: index, content_index: 0, delta });
    }
    const content = [{ type: 'output_text', text, annotations: [] }];
    send('response.output_item.done', { output_index: index++, item: { ...item, content } });
  }
  for (const item of calls.map(itemOf)) {
    send('response.output_item.added', { output_index: index, item });
    send('response.output_item.done', { output_index: index++, item: { ...item, status: 'completed' } });
  }
  send('response.completed', { response: { ...head, status: 'completed', usage: CALL_USAGE } });
  response.end();
}

/** A tool in a namespace is scripted as `NAMESPACE.NAME`, and one that takes free text with the input `{ raw }`. */
function itemOf({ tool, input = {} }: ToolUse): object {
  const [name, namespace] = tool.split('.').reverse();
  const call = { call_id: newId('call'), name, namespace };
  return typeof input.raw === 'string'
    ? { type: 'custom_tool_call', id: newId('ctc'), ...call, input: input.raw }
    : { type: 'function_call', id: newId('fc'), ...call, arguments: JSON.stringify(input) };
}

function isModels(item: Item | undefined): boolean {
  return item?.role === 'assistant' || (item?.type?.endsWith('_call') ?? false);
}

function namesOf(tools: Tool[], prefix = ''): string[] {
  return tools.flatMap(({ type, name = type, tools }) => (tools ? namesOf(tools, `${name}.`) : prefix + name));
}

function textOf(content: Content, without?: RegExp): string {
  const parts = typeof content === 'string' ? [content] : content.flatMap(({ text }) => text ?? []);
  return parts.filter((text) => !without?.test(text)).join('\n');
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}
