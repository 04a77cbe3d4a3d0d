import { newId } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { PEER_LIMITS } from '../../protocol/peers.ts';
import { storable, transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { hold } from '../live/bus.ts';
import { hear } from './hops.ts';
import { deliver, FROM_OWNER } from './mail.ts';
import { announcePeer, findPeer, isConnected } from './peers.ts';
import { findQuestion, readQuestions, withdrawQuestions } from './questions.ts';

export const questionRoutes = {
  'POST /peers/:id/questions': (context) =>
    once(context, async (tx) => {
      const { caller, body } = context;
      const peer = await findPeer(tx.db, caller.person, context.id);
      const { length } = await readQuestions(tx.db, caller.person, { peer: peer.id });
      if (length >= PEER_LIMITS.openQuestionsPerSession) {
        throw new Failure('too_many', `This session has ${length} open questions. Wait for the answers.`);
      }
      const [id, createdAt] = [newId('qst'), Date.now()];
      await tx.db
        .insertInto('peerQuestions')
        .values({
          ...{ id, peer: peer.id, state: 'open', createdAt },
          question: storable(body.question),
          options: JSON.stringify([...new Set(body.options)]),
          recommended: body.options.map(storable).find((option) => option === body.recommended),
          expiresAt: createdAt + body.timeoutSeconds * 1000,
        })
        .execute();
      announcePeer(tx, peer);
      tx.after(() => tx.hub.bus.emit('inbox', id));
      return findQuestion(tx.db, caller.person, id);
    }),

  'GET /peer-questions': async ({ hub, caller }) => ({ questions: await readQuestions(hub.db, caller.person) }),

  async 'POST /peer-questions/:id/wait'({ hub, caller, id, body }) {
    const look = () => findQuestion(hub.db, caller.person, id);
    const question = await look();
    if (!body.hold) return question;
    // A timer may fire a moment before the clock says so.
    const left = question.expiresAt - Date.now() + 20;
    const seen = await hold(hub.bus, `peer:${question.peer.id}`, look, ({ state }) => state !== 'open', left);
    return seen.state === 'open' && seen.expiresAt <= Date.now() ? look() : seen;
  },

  'POST /peer-questions/:id/answer': ({ hub, caller, id, body }) =>
    transact(hub, async (tx) => {
      const question = await findQuestion(tx.db, caller.person, id);
      const answered = await tx.db
        .updateTable('peerQuestions')
        .set({ state: 'answered', answer: storable(body.text) })
        .where((eb) => eb.and({ id, state: 'open' }))
        .where('expiresAt', '>', Date.now())
        .returning('id')
        .executeTakeFirst();
      if (!answered)
        throw new Failure('settled', `This question is ${question.state}. There is nothing left to answer.`);
      const peer = await findPeer(tx.db, caller.person, question.peer.id);
      await hear(tx.db, peer, [0]);
      // Its process died without a goodbye, so no call is waiting for the answer.
      if (!isConnected(peer))
        await deliver(tx, peer, { ...FROM_OWNER, text: `You asked: ${question.question}\n\nAnswer: ${body.text}` });
      announcePeer(tx, peer);
      return findQuestion(tx.db, caller.person, id);
    }),

  'DELETE /peer-questions/:id': ({ hub, caller: { person }, id }) =>
    transact(hub, async (tx) => {
      const { peer } = await findQuestion(tx.db, person, id);
      await withdrawQuestions(tx, { id: peer.id, person }, id);
      return findQuestion(tx.db, person, id);
    }),
} satisfies Partial<Handlers>;
