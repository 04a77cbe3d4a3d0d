import { once as nextEvent } from 'node:events';
import type { ServerResponse } from 'node:http';
import { Failure } from '../../protocol/failure.ts';
import { HEARTBEAT_MS } from '../../protocol/heartbeat.ts';
import { Cursor, type Delivery } from '../../protocol/live.ts';
import { parseInput } from '../../protocol/problems.ts';
import { findAgent } from '../agents/agents.ts';
import type { Db } from '../db/tables.ts';
import type { Context, Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { findWorkspace, found, type PersonCaller, watchAccess } from '../people/access.ts';
import { findConversation, firstRoom, type Place, startConversation } from '../rooms/conversations.ts';
import { postAsPerson } from '../rooms/post.ts';
import { roomCalled } from '../rooms/rooms.ts';
import { enqueue } from './enqueue.ts';
import { followTurn } from './follow.ts';
import { stopTurn } from './stop.ts';
import { findTurn, grantsOf, replyTo, turnViews } from './turns.ts';

export const turnRoutes = {
  'POST /ask': (context) =>
    once(
      context,
      async (tx) => {
        const { caller, body } = context;
        const { db } = tx;
        const place = await placeOf(db, caller, body);
        const agent = await findAgent(db, place.workspace, body.agent);
        const { position } = await postAsPerson(tx, caller, place, body);
        return {
          turn: await enqueue(tx, place, agent, { ...body, requester: caller.person, prompt: position }),
          conversation: place.conversation,
        };
      },
      { company: 'shared' },
    ),

  async 'GET /turns/:id'({ hub, caller, id }) {
    const turn = await findTurn(hub.db, caller, id);
    const view = found((await turnViews(hub, [id]))[0], 'turn', id);
    return { ...view, reply: await replyTo(hub.db, turn) };
  },

  async 'GET /turns/:id/events'({ hub, caller, id, request, reply }) {
    const cursor = parseInput(Cursor.optional(), request.headers['last-event-id'] || undefined, 'Last-Event-ID');
    const turn = await findTurn(hub.db, caller, id);
    const response = reply.hijack().raw;
    const gone = new AbortController();
    const abort = (): void => gone.abort();
    response.on('close', abort);
    const unwatch = watchAccess(hub, caller, abort);
    try {
      await streamEvents(response, followTurn(hub, turn, cursor, gone.signal), gone.signal);
    } catch (err) {
      if (!gone.signal.aborted) hub.log.error({ err, turn: id }, 'event stream failed');
      response.destroy();
    } finally {
      unwatch();
    }
  },

  async 'POST /turns/:id/stop'({ hub, caller, id }) {
    await stopTurn(hub, (await findTurn(hub.db, caller, id)).id, caller.person);
    return {};
  },

  'POST /turns/:id/retry': (context) =>
    once(context, async (tx) => {
      const turn = await findTurn(tx.db, context.caller, context.id);
      const open = await tx.db
        .selectFrom('turns')
        .select('id')
        .where((eb) => eb.and({ conversation: turn.conversation, agent: turn.agent, prompt: turn.prompt }))
        .where('endedAt', 'is', null)
        .executeTakeFirst();
      if (open)
        throw new Failure('not_ended', `Turn ${open.id} is at work on that already. Wait for it, or stop it first.`);
      const { deletedAt } = await tx.db
        .selectFrom('messages')
        .select('deletedAt')
        .where((eb) => eb.and({ conversation: turn.conversation, position: turn.prompt }))
        .executeTakeFirstOrThrow();
      if (deletedAt) throw new Failure('conflict', 'The message that asked for this was deleted. Ask again.');
      const agent = await findAgent(tx.db, turn.workspace, turn.agent);
      return {
        turn: await enqueue(tx, turn, agent, {
          requester: context.caller.person,
          prompt: turn.prompt,
          grants: grantsOf(turn) ?? undefined,
          text: `Retry of ${turn.id}`,
          // An agent wrote a job's prompt, so it stays within that agent's rights.
          descent: turn,
        }),
        conversation: turn.conversation,
      };
    }),
} satisfies Partial<Handlers>;

async function placeOf(db: Db, caller: PersonCaller, body: Context<'POST /ask'>['body']): Promise<Place> {
  if (body.conversation && body.room) {
    throw new Failure('invalid_request', 'room: is for a new conversation. Give a room or a conversation, not both.');
  }
  if (body.conversation) return findConversation(db, caller, body.conversation);
  const workspace = (await findWorkspace(db, caller, body.workspace)).id;
  const room = body.room ? await roomCalled(db, caller, workspace, body.room) : await firstRoom(db, caller, workspace);
  return startConversation(db, room, body.text);
}

async function streamEvents(
  response: ServerResponse,
  pages: AsyncIterable<Delivery[]>,
  signal: AbortSignal,
): Promise<void> {
  response.writeHead(200, {
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();
  const heartbeat = setInterval(() => response.writableNeedDrain || response.write(':\n\n'), HEARTBEAT_MS);
  try {
    for await (const page of pages) {
      const text = page.map(
        ({ cursor, event }) => `${cursor ? `id: ${cursor}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
      );
      if (!response.write(text.join(''))) await nextEvent(response, 'drain', { signal });
    }
    response.end();
  } finally {
    clearInterval(heartbeat);
  }
}
