import type { FastifyRequest } from 'fastify';
import { digest } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { type Company, type Tx, transact } from '../db/transact.ts';
import type { Hub } from '../hub.ts';
import type { Caller } from '../people/access.ts';

interface Repeatable {
  hub: Hub;
  caller: Caller;
  body: unknown;
  request: FastifyRequest;
}

/** Does the work in one transaction. A repeat with the same Idempotency-Key gets the first answer, and does nothing. */
export function once<T>(
  { hub, caller, body, request }: Repeatable,
  work: (tx: Tx) => Promise<T>,
  { isFinal = () => true, company }: { isFinal?(answer: T): boolean; company?: Company } = {},
): Promise<T> {
  const header = request.headers['idempotency-key'];
  if (!header) return transact(hub, work, company);
  const identity = { caller: caller.kind === 'turn' ? caller.turn.id : caller.person, key: digest(String(header)) };
  const fingerprint = digest(JSON.stringify([request.url, body]));
  return transact(
    hub,
    async (tx) => {
      const earlier = await tx.db
        .selectFrom('requests')
        .select(['fingerprint', 'answer'])
        .where((eb) => eb.and(identity))
        .executeTakeFirst();
      if (earlier?.fingerprint === fingerprint) return JSON.parse(earlier.answer) as T;
      if (earlier)
        throw new Failure('key_reused', 'That Idempotency-Key came with a different request. Use a new key.');
      const answer = await work(tx);
      if (!isFinal(answer)) return answer;
      await tx.db
        .insertInto('requests')
        .values({ ...identity, fingerprint, answer: JSON.stringify(answer), createdAt: Date.now() })
        .execute();
      return answer;
    },
    company,
  );
}
