import { textOf } from '../../harness/fields.ts';
import { SessionKey } from '../../protocol/history.ts';

/** Who makes a call, as far as that is certain. */
export interface Caller {
  /** The top session's key. */
  session: string | null;
  subAgent?: string;
}

/** The harness's own ids. */
export interface Ids {
  session: string;
  subAgent?: string;
}

export interface ToolRequest {
  name: string;
  arguments?: Record<string, unknown>;
  _meta?: Record<string, unknown>;
}

const CLIENTS = new Map([
  ['codex-mcp-client', 'codex'],
  ['gemini-cli-mcp-client', 'gemini'],
]);

/** By the name that the client gives itself. Variables prove nothing: one harness may have been started by another. */
export function harnessOf(client = ''): string {
  return CLIENTS.get(client) ?? (client.replace(/[^\w.-]+/g, '-').slice(0, 40) || 'unknown');
}

/** Without a request, it is what can be known between calls. Never rejects. */
export async function findCaller(harness: string, env: NodeJS.ProcessEnv, request?: ToolRequest): Promise<Caller> {
  const ids = await idsOf(harness, env, request).catch(() => undefined);
  const keyOf = (id = '') => SessionKey.safeParse(`${harness}:${id}`).data;
  const session = keyOf(ids?.session);
  return session ? { session, subAgent: keyOf(ids?.subAgent) } : { session: null };
}

async function idsOf(harness: string, env: NodeJS.ProcessEnv, request?: ToolRequest): Promise<Ids | undefined> {
  if (harness === 'claude-code') {
    const { claudeCodeIds } = await import('./caller-claude-code.ts');
    return claudeCodeIds(env, textOf(request?._meta?.['claudecode/toolUseId']));
  }
  if (harness === 'codex') {
    const [session, thread] = [textOf(request?._meta?.sessionId), textOf(request?._meta?.threadId)];
    return { session, subAgent: thread === session ? undefined : thread };
  }
  if (harness === 'opencode' && request) return (await import('./caller-opencode.ts')).openCodeIds(env, request);
  return undefined;
}
