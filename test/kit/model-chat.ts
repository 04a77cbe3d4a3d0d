import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { ModelRequest, Reply } from './model.ts';
import { writeError } from './model-error.ts';

interface Body {
  model: string;
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

export const PATH = /\/chat\/completions$/;

const USAGE = { prompt_tokens: 120, prompt_tokens_details: { cached_tokens: 20 }, completion_tokens: 10 };

export function readRequest(body: unknown) {
  const { model, messages: sent, tools = [] } = body as Body;
  const all = sent.map(({ role, content }) => ({
    role,
    text: typeof content === 'string' ? content : (content ?? []).flatMap(({ text }) => text ?? []).join('\n'),
  }));
  const messages = all.filter(({ role }) => role !== 'system');
  const latest = messages.findLastIndex(({ role }) => role === 'user');
  const since = messages.slice(latest + 1);
  return {
    model,
    system: all.flatMap(({ role, text }) => (role === 'system' ? text : [])).join('\n'),
    prompt: messages[latest]?.text ?? '',
    step: since.filter(({ role }) => role === 'assistant').length,
    messages,
    // This API has no mark for a failed call.
    toolResults: since.flatMap(({ role, text }) => (role === 'tool' ? { text, isError: false } : [])),
    tools: tools.map((tool) => tool.function.name),
    body,
  };
}

export async function writeReply(response: ServerResponse, request: ModelRequest, reply: Reply): Promise<void> {
  if (writeError(response, reply)) return;

  const head = { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk', model: request.model };
  const send = (choice: object, rest: object = {}) =>
    response.write(`data: ${JSON.stringify({ ...head, choices: [{ index: 0, ...choice }], ...rest })}\n\n`);
  const calls = [...(reply.tool ? [{ tool: reply.tool, input: reply.input }] : []), ...(reply.tools ?? [])];

  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  send({ delta: { role: 'assistant' } });
  for await (const content of typeof reply.text === 'string' ? reply.text.split(/(?<=\s)(?=\S)/) : (reply.text ?? [])) {
    if (response.destroyed) return;
    send({ delta: { content } });
  }
  for (const [index, { tool, input = {} }] of calls.entries()) {
    const called = { name: tool, arguments: JSON.stringify(input) };
    send({ delta: { tool_calls: [{ index, id: `call_${randomUUID()}`, type: 'function', function: called }] } });
  }
  send({ delta: {}, finish_reason: calls.length ? 'tool_calls' : 'stop' }, { usage: USAGE });
  response.end('data: [DONE]\n\n');
}
