import type { ServerResponse } from 'node:http';
import type { ModelRequest, Reply } from './model.ts';
import { writeError } from './model-error.ts';

interface Content {
  role: string;
  parts: { text?: string; functionResponse?: { response: { output?: string; error?: string } } }[];
}

interface Body {
  systemInstruction?: Content;
  contents: Content[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

export const PATH = /:(streamG|g)enerateContent$/;

const USAGE = { promptTokenCount: 120, cachedContentTokenCount: 20, candidatesTokenCount: 10, totalTokenCount: 130 };

export function readRequest(body: unknown, path: string) {
  const { systemInstruction, contents, tools = [] } = body as Body;
  // Gemini CLI joins its own context, and a prompt that got no answer, to the next prompt.
  const prompts = contents.map(
    ({ role, parts }) => (role === 'user' && parts.findLast(({ text }) => text)?.text) || '',
  );
  const latest = prompts.findLastIndex(Boolean);
  const since = contents.slice(latest + 1);
  return {
    model: /([^/]+):\w+$/.exec(path)?.[1] ?? '',
    system: systemInstruction ? textOf(systemInstruction) : '',
    prompt: prompts[latest] ?? '',
    step: since.filter(({ role }) => role === 'model').length,
    messages: contents.map((content) => ({
      role: content.role === 'model' ? 'assistant' : 'user',
      text: textOf(content),
    })),
    toolResults: since
      .flatMap(({ parts }) => parts.flatMap(({ functionResponse }) => functionResponse?.response ?? []))
      .map(({ output, error }) => ({ text: error ?? output ?? '', isError: error !== undefined })),
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
    body,
  };
}

export async function writeReply(response: ServerResponse, request: ModelRequest, reply: Reply): Promise<void> {
  if (writeError(response, reply, (message, code) => ({ error: { code, message } }))) return;

  const streams = request.path.endsWith(':streamGenerateContent');
  const unsent: object[] = [];
  const chunk = (parts: object[], last: boolean) =>
    JSON.stringify({
      candidates: [{ content: { role: 'model', parts }, ...(last && { finishReason: 'STOP' }) }],
      ...(last && { usageMetadata: USAGE }),
    });
  response.writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json', ...reply.headers });
  for await (const text of typeof reply.text === 'string' ? reply.text.split(/(?<=\s)(?=\S)/) : (reply.text ?? [])) {
    if (response.destroyed) return;
    if (streams) response.write(`data: ${chunk([{ text }], false)}\n\n`);
    else unsent.push({ text });
  }
  const calls = [...(reply.tool ? [{ tool: reply.tool, input: reply.input }] : []), ...(reply.tools ?? [])];
  const last = chunk(
    [...unsent, ...calls.map(({ tool, input = {} }) => ({ functionCall: { name: tool, args: input } }))],
    true,
  );
  response.end(streams ? `data: ${last}\n\n` : last);
}

function textOf({ parts }: Content): string {
  return parts.flatMap(({ text }) => text ?? []).join('\n');
}
