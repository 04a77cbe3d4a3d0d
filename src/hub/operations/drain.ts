import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { API_ROOT } from '../../protocol/client.ts';
import { GATEWAY_ROOT } from '../../protocol/gateway.ts';
import { heldLinks } from '../devices/device-link.ts';
import type { Listener } from '../http/listener.ts';
import type { Hub } from '../hub.ts';
import type { Traffic } from './traffic.ts';

const REQUESTS_MS = 10_000;
const LOOK_MS = 20;
const EVENT_STREAM = `${API_ROOT}/turns/:id/events`;
const MODEL_CALL = `${API_ROOT}${GATEWAY_ROOT}/*`;

export interface Grace {
  /** How long it goes on serving while not ready, for a balancer to notice. */
  delayMs: number;
  /** How long, after that, model calls may take. Other requests get no more than ten seconds of it. */
  graceMs: number;
  /** Cuts every wait short. */
  hurry?: AbortSignal;
}

interface Serving {
  hub: Hub;
  app: FastifyInstance;
  listener: Listener;
  traffic: Traffic;
}

/** Sends clients and devices elsewhere without failing what is in flight. */
export async function drain({ hub, app, listener, traffic }: Serving, grace: Grace): Promise<void> {
  const { delayMs, graceMs, hurry } = grace;
  traffic.draining = true;
  if (delayMs > 0) await sleep(delayMs, undefined, { signal: hurry }).catch(() => {});
  const began = performance.now();
  listener.stopAccepting();

  async function finish(awaited: (route: string) => boolean, withinMs: number): Promise<void> {
    while ([...traffic.open.values()].some(awaited) && performance.now() - began < withinMs && !hurry?.aborted) {
      for (const [response, route] of traffic.open) {
        if (!response.headersSent) response.setHeader('connection', 'close');
        else if (route === EVENT_STREAM) response.destroy();
      }
      // Held calls wait with `events.once`, which gives up at an error. They then answer as when their time is over.
      if (hub.bus.eventNames().map(String).includes('error')) hub.bus.emitHere('error', new Error('Draining.'));
      await sleep(LOOK_MS);
    }
  }

  // Links stay for now, since a request may be waiting for a device's answer.
  await finish((route) => route !== MODEL_CALL, Math.min(REQUESTS_MS, graceMs));
  const links = heldLinks(hub);
  await Promise.all([...hub.intakes.values()].map((intake) => intake.flush()));
  for (const socket of app.websocketServer.clients) socket.terminate();
  await Promise.all(links.map((link) => link.closed));
  await finish((route) => route === MODEL_CALL, graceMs);
  if (traffic.open.size > 0) hub.log.warn({ requests: traffic.open.size }, 'cut off requests that had not finished');
}
