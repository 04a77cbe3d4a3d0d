import { randomUUID } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { ROOT } from '../../scripts/bundle.ts';
import { CLAUDE_BINARY } from '../../test/kit/harness-env.ts';
import { type Scratch, startScratch } from '../../test/kit/stack.ts';
import { end, type Running } from '../../test/kit/stack-process.ts';
import { freePort } from '../bare-harnesses.ts';

const VERSION = '0.30.7';
export const HAPI = `@twsxtd/hapi@${VERSION}`;
export const HAPI_FOLDER = join(ROOT, `node_modules/.cache/hapi-${VERSION}`);
/** The native program, with no launcher before it. */
export const HAPI_BINARY = join(HAPI_FOLDER, `node_modules/@twsxtd/hapi-linux-${process.arch}/bin/hapi`);

const POLL_MS = 10;
const START_MS = 30_000;

/** HAPI's hub and runner in a scratch home, with the relay and push off. */
export class Hapi {
  /** A client's, once it has started. */
  token = '';
  machine = '';
  private running: Running[] = [];

  private constructor(
    readonly scratch: Scratch,
    readonly url: string,
    readonly accessToken: string,
  ) {}

  static async prepare(modelUrl: string): Promise<Hapi> {
    const [port, accessToken] = [await freePort(), randomUUID()];
    const url = `http://127.0.0.1:${port}`;
    const env = {
      ANTHROPIC_BASE_URL: modelUrl,
      CLI_API_TOKEN: accessToken,
      HAPI_API_URL: url,
      HAPI_LISTEN_HOST: '127.0.0.1',
      HAPI_LISTEN_PORT: port,
      HAPI_IOS_PUSH: 'off',
      HAPI_ANDROID_PUSH: 'off',
      HAPI_CLAUDE_PATH: CLAUDE_BINARY,
    };
    return new Hapi(await startScratch({ command: [HAPI_BINARY], env }), url, accessToken);
  }

  /** Resolves once a client has signed in, and sees the runner. */
  async start(): Promise<void> {
    this.running = [this.scratch.cli(['hub', '--no-relay'])];
    const signIn = () => this.call<{ token: string }>('/auth', { accessToken: this.accessToken });
    this.token = await this.until(async () => (await signIn()).token);
    this.running.unshift(this.scratch.cli(['runner', 'start-sync']));
    this.machine = await this.until(async () => {
      const { machines } = await this.call<{ machines: { id: string; runnerState?: { pid: number } }[] }>('/machines');
      return machines.find(({ runnerState }) => runnerState?.pid === this.running[0].child.pid)?.id;
    });
  }

  async stop(): Promise<void> {
    for (const running of this.running) await end(running);
  }

  /** Its own processes, without their harnesses and shells. */
  pids(): number[] {
    return this.scratch.processes().filter((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/exe`) === HAPI_BINARY;
      } catch {
        return false;
      }
    });
  }

  send(path: string, body?: object): Promise<IncomingMessage> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    return new Promise((resolve, reject) => {
      request(`${this.url}/api${path}`, { method: body ? 'POST' : 'GET', headers }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  }

  async call<Answer>(path: string, body?: object): Promise<Answer> {
    const response = await this.send(path, body);
    const answer = await text(response);
    if (response.statusCode !== 200) throw new Error(`HAPI answered ${path} with ${response.statusCode}: ${answer}`);
    return JSON.parse(answer);
  }

  async until<Found>(look: () => Promise<Found | undefined>): Promise<Found> {
    for (const deadline = Date.now() + START_MS; Date.now() < deadline; await delay(POLL_MS)) {
      const found = await look().catch(() => undefined);
      if (found) return found;
    }
    throw new Error(`HAPI did not get ready: ${this.running.map((one) => one.stdout() + one.stderr()).join('\n')}`);
  }
}
