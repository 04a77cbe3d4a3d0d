import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Home } from '../../home/paths.ts';
import type { Call } from '../../protocol/client.ts';
import { messageOf } from '../../protocol/failure.ts';
import { connectHub } from '../hub-client.ts';
import { findCaller, type ToolRequest } from './caller.ts';
import type { Mailbox } from './mailbox.ts';
import type { Presence } from './presence.ts';
import type { Context, Tool } from './tool.ts';
import { patienceOf, persist } from './waiting.ts';

/** Long enough for a hub to restart. */
const RETRY_MS = 15_000;

export interface Session {
  home: Home;
  harness: string;
  presence: Presence;
  mailbox: Mailbox;
}

/** Never rejects: a failure is a result, which the model reads. */
export async function callTool(
  { home, harness, presence, mailbox }: Session,
  tool: Tool,
  request: ToolRequest,
  { cancelled, onceWritten }: Pick<Context, 'cancelled' | 'onceWritten'>,
): Promise<CallToolResult> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), patienceOf(harness, process.env));
  const timeUp = AbortSignal.any([cancelled, patience.signal]);
  const retried = <T>(attempt: () => Promise<T>) => persist(attempt, AbortSignal.timeout(RETRY_MS));

  const started = presence.start();
  const [caller] = await Promise.all([
    findCaller(harness, process.env, request),
    mailbox.settled(),
    started.catch(() => {}),
  ]);
  const linking = started.then(async () => {
    const hub = await connectHub(home);
    const call: Call = (route, options) => retried(() => hub.call(route, options));
    return { call, peer: await retried(() => presence.register(hub, caller)) };
  });
  // Some tools work without the hub.
  linking.catch(() => {});

  try {
    const context = { home, caller, mailbox, link: () => linking, cancelled, timeUp, onceWritten };
    const texts = [JSON.stringify(await tool.run(request.arguments, context))];
    const unread = request.name === 'wait_messages' ? 0 : presence.peer?.unread;
    if (unread) texts.push(`Unread mail: ${unread}. Call wait_messages to read it.`);
    return { content: texts.map((text) => ({ type: 'text', text })) };
  } catch (error) {
    return { isError: true, content: [{ type: 'text', text: messageOf(error) }] };
  } finally {
    clearTimeout(timer);
  }
}
