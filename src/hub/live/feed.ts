import type { FastifyInstance } from 'fastify';
import type { WebSocket } from 'ws';
import { API_ROOT } from '../../protocol/client.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { keepAlive } from '../../protocol/heartbeat.ts';
import { type Change, type Delivery, type LiveFrame, LiveRequest } from '../../protocol/live.ts';
import { parseInput } from '../../protocol/problems.ts';
import { authenticate } from '../http/authenticate.ts';
import type { Hub } from '../hub.ts';
import { readItems } from '../inbox/items.ts';
import { type PersonCaller, readableRoom, watchAccess, workspacesOf } from '../people/access.ts';
import { followTurn } from '../turns/follow.ts';
import { findTurn } from '../turns/turns.ts';

const MAX_FOLLOWED = 200;
/** A viewer with this much unread is dropped. It reconnects, and catches up from its cursors. */
const MAX_UNREAD_BYTES = 16 * 2 ** 20;

export function serveLiveFeed(app: FastifyInstance, hub: Hub): void {
  app.get(
    `${API_ROOT}/live`,
    {
      websocket: true,
      async onRequest(request) {
        request.caller = await authenticate(hub, request);
      },
    },
    (socket, request) => feed(hub, socket, request.caller as PersonCaller),
  );
}

/** A long past is mostly single tokens, each of which would cost a browser more than its text. */
function joinText(deliveries: Delivery[]): Delivery[] {
  const joined: Delivery[] = [];
  for (const { cursor, event } of deliveries) {
    const last = joined.at(-1)?.event;
    if (event.type !== 'text' || last?.type !== 'text') joined.push({ cursor, event });
    else joined[joined.length - 1] = { cursor, event: { type: 'text', text: last.text + event.text } };
  }
  return joined;
}

async function feed(hub: Hub, socket: WebSocket, caller: PersonCaller): Promise<void> {
  const followed = new Map<string, AbortController>();
  const drop = (): void => socket.terminate();
  /** Resolves once the frame has left. */
  const send = (frame: LiveFrame): Promise<unknown> => {
    if (socket.bufferedAmount > MAX_UNREAD_BYTES) drop();
    return new Promise((resolve) => socket.send(JSON.stringify(frame), resolve));
  };

  async function follow(turn: string, cursor: string | undefined): Promise<void> {
    if (followed.size >= MAX_FOLLOWED)
      throw new Failure('too_many', `At most ${MAX_FOLLOWED} turns can be followed at once.`);
    const controller = new AbortController();
    followed.set(turn, controller);
    try {
      for await (const deliveries of followTurn(hub, await findTurn(hub.db, caller, turn), cursor, controller.signal)) {
        if (!controller.signal.aborted) await send({ type: 'events', turn, deliveries: joinText(deliveries) });
      }
    } finally {
      if (followed.get(turn) === controller) followed.delete(turn);
    }
  }

  keepAlive(socket);
  socket.on('message', async (data) => {
    let turn: string | undefined;
    try {
      const request = parseInput(LiveRequest, JSON.parse(String(data)), 'the frame');
      if (request.type === 'ping') return await send({ type: 'pong' });
      turn = request.turn;
      followed.get(turn)?.abort();
      followed.delete(turn);
      if (request.type === 'follow') await follow(turn, request.cursor);
    } catch (error) {
      // The database has failed, and not the request: the viewer comes back with its cursors.
      if (turn && !(error instanceof Failure)) return drop();
      await send({ type: 'error', turn, code: codeOf(error) ?? 'invalid_request', message: messageOf(error) });
    }
  });

  // A change of access drops the socket, so an answer holds for as long as it lives.
  const rooms = new Map<string, Promise<unknown>>();
  function maySee(change: Change): Promise<unknown> {
    if (change.what === 'inbox') return readItems(hub.db, caller, change.item).then(([item]) => item);
    if (!('room' in change) || !change.room) return Promise.resolve(true);
    const known = rooms.get(change.room) ?? readableRoom(hub.db, caller, change.room);
    rooms.set(change.room, known);
    return known;
  }
  const changed = (change: Change): void =>
    void maySee(change).then((may) => may && send({ type: 'changed', change }), drop);

  const channels: (`workspace:${string}` | `person:${string}`)[] = [`person:${caller.person}`];
  const unwatch = watchAccess(hub, caller, drop);
  socket.on('close', () => {
    for (const channel of channels) hub.bus.off(channel, changed);
    unwatch();
    for (const controller of followed.values()) controller.abort();
  });
  for (const { id } of await workspacesOf(hub.db, caller.person)) channels.push(`workspace:${id}`);
  if (socket.readyState !== socket.OPEN) return;
  for (const channel of channels) hub.bus.on(channel, changed);
  await send({ type: 'ready' });
}
