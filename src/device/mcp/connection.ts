import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { childEnvironment } from '../../process/environment.ts';
import { expandHome } from '../../process/folders.ts';
import type { McpServer } from '../../protocol/mcp.ts';
import type { Secrets } from '../config/secrets.ts';
import { sseTransport, streamableTransport } from './http.ts';
import { fill } from './placeholders.ts';
import { stdioTransport } from './stdio.ts';

/** Long enough for `npx` or `uvx` to fetch the server first. */
const START_MS = 60_000;
const GOODBYE_MS = 1_000;
/** How a server of the older kind answers the newer kind's first request. */
const OLDER_KIND = [400, 404, 405];

export interface ServerContext {
  secrets: Secrets;
  env: NodeJS.ProcessEnv;
  /** An empty private folder. */
  cwd: string;
  version: string;
}

/** One run of a stdio server, or one session with an HTTP server. Nothing here is masked yet. */
export class Connection {
  readonly ready: Promise<Client>;
  /** Why it can no longer be used. */
  ended?: { cause: string; stderr: string };
  private transport?: Transport;
  private closing?: Promise<void>;

  constructor(
    server: McpServer,
    private readonly context: ServerContext,
  ) {
    const timer = setTimeout(() => this.lose(`it did not start within ${START_MS / 1000} seconds`), START_MS);
    const closed = new Promise<never>((_, reject) => {
      this.giveUp = () => reject(new Error('it was closed'));
    });
    this.ready = Promise.race([this.open(server), closed]).finally(() => clearTimeout(timer));
    this.ready.catch(() => this.close());
  }

  /** The older transport's start never settles if it is closed meanwhile. */
  private giveUp = (): void => {};

  get closed(): boolean {
    return this.closing !== undefined;
  }

  /** Never rejects, and may be called again. */
  close(): Promise<void> {
    this.closing ??= this.shut().catch(() => {});
    return this.closing;
  }

  private readonly lose = (cause: string, stderr = ''): void => {
    if (this.closed) return;
    this.ended = { cause, stderr };
    void this.close();
  };

  private async open(server: McpServer): Promise<Client> {
    const { secrets, cwd } = this.context;
    if (server.type === 'stdio') {
      const env = { ...childEnvironment(this.context.env), ...fill(server.env, secrets) };
      return this.greet(stdioTransport({ file: expandHome(server.command), args: server.args, cwd, env }, this.lose));
    }
    const url = new URL(server.url);
    const headers = fill(server.headers, secrets);
    try {
      return await this.greet(streamableTransport(url, headers, this.lose));
    } catch (error) {
      if (this.closed || !(error instanceof StreamableHTTPError && OLDER_KIND.includes(error.code ?? 0))) throw error;
      return this.greet(sseTransport(url, headers, this.lose)).catch(() => Promise.reject(error));
    }
  }

  private async greet(transport: Transport): Promise<Client> {
    this.transport = transport;
    const client = new Client({ name: 'gangway', version: this.context.version });
    await client.connect(transport, { timeout: 2 * START_MS });
    return client;
  }

  private async shut(): Promise<void> {
    // Closing a transport calls back into `lose`, which must find `closing` set.
    await Promise.resolve();
    this.giveUp();
    const { transport } = this;
    if (transport instanceof StreamableHTTPClientTransport && !this.ended)
      await Promise.race([transport.terminateSession().catch(() => {}), delay(GOODBYE_MS, null, { ref: false })]);
    await transport?.close();
  }
}
