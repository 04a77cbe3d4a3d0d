import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { readAnswer, requestHub } from '../../home/hub-http.ts';
import { newId } from '../../home/tokens.ts';
import { type Call, createCall, failureOf, requestFor } from '../../protocol/client.ts';
import { codeOf } from '../../protocol/failure.ts';
import type { Pairing } from '../link.ts';

const RETRY_MS = 500;
const RETRIES = 240;
/** The hub or its database is away, or it is back and about to send a new token. */
const PASSING = new Set(['unreachable', 'unavailable', 'unauthenticated', 'ECONNRESET']);

/** The hub's API under a turn's own token. It rides out a restart of the hub, so a call must be safe to repeat. */
export class TurnClient {
  private readonly callOnce = createCall(async (outgoing) =>
    readAnswer(await requestHub(this.address, outgoing, this.signal)),
  );

  constructor(
    private readonly pairing: Pairing,
    public token: string,
    private readonly signal: AbortSignal,
  ) {}

  readonly call: Call = (route, options) => this.persist(() => this.callOnce(route, options));

  download(id: string, path: string): Promise<void> {
    return this.persist(async () => {
      const response = await requestHub(this.address, requestFor('GET /attachments/:id', { id }), this.signal);
      if (response.statusCode === 200) return pipeline(response, createWriteStream(path, { mode: 0o600 }));
      const { status, text } = await readAnswer(response);
      throw failureOf(status, text);
    });
  }

  get address(): Pairing {
    return { ...this.pairing, token: this.token };
  }

  upload(path: string, base: number, bytes: Buffer): Promise<unknown> {
    const request = requestFor('POST /tools/upload_file', { query: { path, base }, idempotencyKey: newId('key') });
    return this.persist(async () => {
      const { status, text } = await readAnswer(
        await requestHub(this.address, { ...request, body: bytes }, this.signal),
      );
      if (status >= 300) throw failureOf(status, text);
      return JSON.parse(text);
    });
  }

  private async persist<T>(attempt: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        if (tries > RETRIES || !PASSING.has(codeOf(error) ?? '')) throw error;
        await sleep(RETRY_MS, undefined, { signal: this.signal });
      }
    }
  }
}
