import { EventEmitter, on, once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import { WebSocket } from 'ws';
import type { Conversation } from '../conversations.ts';
import type { Visit } from '../opening.ts';
import { type Shell, shellOf } from '../shells.ts';
import type { Hapi } from './hapi.ts';

const REPLY_MS = 30_000;

/** A line of Claude Code's output, or an event of HAPI's own. */
interface Said {
  type?: string;
  message?: { content?: { text?: string }[] };
}

/** A conversation with Claude Code through HAPI, which its first message creates. */
export class HapiSession implements Conversation {
  private id = '';
  private feed?: IncomingMessage;
  private readonly heard = new EventEmitter();

  constructor(
    private readonly hapi: Hapi,
    private readonly directory: string,
  ) {}

  async *say(text: string): AsyncIterable<string> {
    if (!this.feed) await this.create();
    const heard = on(this.heard, 'said', { signal: AbortSignal.timeout(REPLY_MS) }) as AsyncIterable<[Said?]>;
    await this.hapi.call(`/sessions/${this.id}/messages`, { text });
    let answered = false;
    for await (const [said] of heard) {
      if (said?.type === 'ready' && answered) return;
      if (said?.type !== 'assistant') continue;
      answered = true;
      yield (said.message?.content ?? []).map((block) => block.text ?? '').join('');
    }
  }

  async close(): Promise<void> {
    this.feed?.destroy();
    await this.hapi.call(`/sessions/${this.id}/archive`, {});
  }

  get visit(): Visit {
    const { url, accessToken } = this.hapi;
    const localStorage = [{ name: `hapi_access_token::${url}`, value: accessToken }];
    const storageState = { cookies: [], origins: [{ origin: url, localStorage }] };
    return { address: `${url}/sessions/${this.id}`, storageState };
  }

  /** Speaks Socket.IO, in which a packet starts with 0 to open, 2 to ping, 40 to join and 42 for an event. */
  async terminal(): Promise<Shell & { close(): void }> {
    const socket = new WebSocket(`${this.hapi.url.replace('http', 'ws')}/socket.io/?EIO=4&transport=websocket`);
    const terminalId = `bench-${this.id}`;
    const emit = (name: string, body: object) =>
      socket.send(`42/terminal,${JSON.stringify([name, { terminalId, ...body }])}`);
    const shell = shellOf((data) => emit('terminal:write', { data }));
    socket.on('message', (data) => {
      const packet = String(data);
      if (packet[0] === '0') socket.send(`40/terminal,${JSON.stringify({ token: this.hapi.token })}`);
      if (packet === '2') socket.send('3');
      if (packet.startsWith('40')) emit('terminal:create', { sessionId: this.id, cols: 120, rows: 30 });
      if (!packet.startsWith('42')) return;
      const [name, body] = JSON.parse(packet.slice(packet.indexOf(',') + 1));
      if (name === 'terminal:output') shell.show(body.data);
      if (name === 'terminal:ready') this.heard.emit('terminal');
      if (name === 'terminal:error') throw new Error(`HAPI's terminal failed: ${body.message}`);
    });
    await once(this.heard, 'terminal', { signal: AbortSignal.timeout(REPLY_MS) });
    return Object.assign(shell, { close: () => socket.close() });
  }

  private async create(): Promise<void> {
    const { hapi, directory } = this;
    const path = `/machines/${hapi.machine}/spawn`;
    const { sessionId, message } = await hapi.call<Record<string, string>>(path, { directory, agent: 'claude' });
    if (!sessionId) throw new Error(`HAPI made no session: ${message}`);
    this.id = sessionId;
    const parser = createParser({
      onEvent: ({ data }) => this.heard.emit('said', JSON.parse(data).message?.content?.content?.data),
    });
    this.feed = await hapi.send(`/events?sessionId=${sessionId}`);
    this.feed.setEncoding('utf8').on('data', (chunk) => parser.feed(chunk));
    // Until then it refuses messages.
    await hapi.until(
      async () => (await hapi.call<{ session: { active: boolean } }>(`/sessions/${sessionId}`)).session.active,
    );
  }
}
