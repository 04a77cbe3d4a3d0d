import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { Unreachable } from '../../home/network-causes.ts';
import { headersOf, passBack, Relay, refuseCall, TOO_LARGE } from '../../home/relay.ts';
import { API_ROOT } from '../../protocol/client.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { ANSWER_HEADERS, GATEWAY_ROOT, modelCallAt, PROVIDERS, RELAYED_HEADER } from '../../protocol/gateway.ts';
import type { Row } from '../db/tables.ts';
import { authenticate } from '../http/authenticate.ts';
import type { Hub } from '../hub.ts';
import { turnById } from '../turns/turns.ts';
import { targetOf } from './base-url.ts';
import { hideKey, spellingsOf } from './hide-key.ts';
import { keyFor, UNREADABLE, useOf } from './keys.ts';
import { readTokens } from './read-tokens.ts';

const CAUSES = {
  name: 'DNS has no address for it',
  connection: 'it takes no connection',
  proxy: 'the proxy in HTTPS_PROXY gives no way to it',
  certificate: 'its certificate is not trusted',
};
const MEND = 'An admin can mend that under Settings > Fuel.';

/** Passes a turn's model calls to its workspace's provider, with the key. Nothing of them is stored or logged. */
export async function serveGateway(app: FastifyInstance, hub: Hub): Promise<void> {
  const relay = new Relay();
  app.addHook('onClose', async () => relay.close());
  // The body stays a stream.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));

  app.post(`${API_ROOT}${GATEWAY_ROOT}/*`, async (request, reply) => {
    const caller = await authenticate(hub, request, 'turn');
    const call = modelCallAt(request.url.slice(API_ROOT.length));
    if (!call || caller.kind !== 'turn') throw new Failure('not_found', 'The gateway passes model calls only.');
    const { id, workspace } = caller.turn;
    const [stored] = await keyFor(hub.db, { workspace, provider: call.provider });
    const key = stored && hub.vault.open(stored.sealed, useOf(stored));
    const response = reply.hijack().raw;
    if (!stored) return refuseCall(response, 401, `The workspace has no ${call.provider} key. ${MEND}`);
    if (!key) return refuseCall(response, 401, UNREADABLE);

    endWithTurn(hub, id, response);
    const target = targetOf(stored.url, call);
    let answer: IncomingMessage;
    try {
      answer = await relay.send(request.raw, response, { ...target, headers: headersFor(stored, key) });
    } catch (error) {
      if (codeOf(error) === 'too_large') return refuseCall(response, 413, TOO_LARGE);
      const cause = error instanceof Unreachable ? CAUSES[error.step] : (codeOf(error) ?? messageOf(error));
      return refuseCall(
        response,
        502,
        `The hub cannot reach ${target.url}: ${cause}. Check the hub's network, and the base URL under Settings > Fuel.`,
      );
    }
    const refusal = refusalOf(answer, target.url);
    if (refusal) {
      answer.destroy();
      return refuseCall(response, ...refusal);
    }
    readTokens(answer, (tokens) => hub.meter.add(id, tokens));
    passWithout(key, answer, response);
  });
}

function headersFor({ provider, url }: Row<'fuelKeys'>, key: string): OutgoingHttpHeaders {
  return {
    'accept-encoding': 'identity',
    ...(provider === 'anthropic' && { 'x-api-key': key }),
    // Some providers that copy Anthropic's API read only this one.
    ...(url !== PROVIDERS.anthropic.url && { authorization: `Bearer ${key}` }),
  };
}

function endWithTurn(hub: Hub, turn: string, response: ServerResponse): void {
  async function check(): Promise<void> {
    if (hub.intakes.has(turn) || hub.cluster?.tails.has(turn)) return;
    const [row] = await turnById(hub.db, { id: turn }).catch(() => []);
    if (row?.endedAt) response.destroy();
  }
  if (response.destroyed) return;
  hub.bus.on(`turn:${turn}`, check);
  response.on('close', () => hub.bus.off(`turn:${turn}`, check));
}

/** What to say in place of an answer that must not reach a device. */
function refusalOf({ statusCode = 0, headers }: IncomingMessage, url: string): [number, string] | undefined {
  // Providers quote a part of a key that they refuse.
  if (statusCode === 401) return [401, `${url} refuses the hub's key. ${MEND}`];
  if (statusCode < 200 || statusCode > 599) return [502, `${url} does not answer in HTTP.`];
  if (statusCode >= 300 && statusCode < 400)
    return [400, `${url} redirects the call, and the hub sends its key to no other address. ${MEND}`];
  if ((headers['content-encoding'] ?? 'identity') !== 'identity')
    return [
      400,
      `${url} compresses its answer unasked, so the hub cannot keep its key out of it. Turn that off there.`,
    ];
  return undefined;
}

function passWithout(key: string, answer: IncomingMessage, response: ServerResponse): void {
  const spellings = spellingsOf(key);
  const listed = Object.entries(headersOf(answer, ANSWER_HEADERS));
  const clean = listed.filter(([, value]) => !spellings.some((spelling) => String(value).includes(spelling)));
  const own = { [RELAYED_HEADER]: '1', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
  passBack(answer, response, { ...Object.fromEntries(clean), ...own }, hideKey(spellings));
}
