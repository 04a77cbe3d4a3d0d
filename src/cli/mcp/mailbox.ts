import { setTimeout as delay } from 'node:timers/promises';
import type { Mail } from '../../protocol/peers.ts';
import type { Context } from './tool.ts';
import { holdUntil, persist } from './waiting.ts';

const REMEMBERED = 1_000;
const AGAIN_MS = 100;
const SETTLE_MS = 1_000;

/** Hands each mail to the session once, although the hub offers it until it has been confirmed. */
export class Mailbox {
  private readonly handed = new Set<string>();
  private confirming: Promise<unknown> = Promise.resolve();

  async receive(context: Context, signal: AbortSignal): Promise<{ mail: Mail[]; more: boolean }> {
    const { call, peer } = await context.link();
    const as = context.caller.subAgent;
    const isNew = ({ id }: Mail) => !this.handed.has(id);
    const ask = async (hold: boolean) => {
      const page = await call('POST /peers/:id/receive', { id: peer.id, body: { as, hold } });
      if (page.mail.length > 0 && !page.mail.some(isNew)) await delay(AGAIN_MS);
      return page;
    };
    const page = await holdUntil(
      await ask(false),
      ({ mail }) => mail.some(isNew),
      () => ask(true),
      signal,
    );
    context.cancelled.throwIfAborted();
    const mail = page.mail.filter(isNew);
    const ids = mail.map(({ id }) => id);
    for (const id of ids) this.handed.add(id);
    for (const id of this.handed) if (this.handed.size > REMEMBERED) this.handed.delete(id);
    const offerAgain = () => {
      for (const id of ids) this.handed.delete(id);
    };
    context.cancelled.addEventListener('abort', offerAgain);
    context.onceWritten(() => {
      context.cancelled.removeEventListener('abort', offerAgain);
      if (ids.length === 0) return;
      const confirm = () => call('POST /peers/:id/read', { id: peer.id, body: { mail: ids, as } });
      this.confirming = Promise.allSettled([this.confirming, persist(confirm, new AbortController().signal)]);
    });
    return { mail, more: page.more };
  }

  /** Resolves once the hub knows what has been read, which counts hops and unread mail; or soon, if it is away. */
  async settled(): Promise<void> {
    await Promise.race([this.confirming, delay(SETTLE_MS)]);
  }
}
