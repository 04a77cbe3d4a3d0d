import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import { prepared } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { deliver } from './mail.ts';

const senderOf = prepared((db, { turn }: { turn: string }) =>
  db
    .selectFrom('peerTurns')
    .innerJoin('peerThreads', 'peerThreads.id', 'peerTurns.thread')
    .innerJoin('peers', 'peers.id', 'peerThreads.peer')
    .innerJoin('agents', 'agents.id', 'peerThreads.agent')
    .select(['peers.id', 'peers.person', 'peers.name', 'peerTurns.hops', 'peerTurns.subAgent', 'agents.name as agent'])
    .where('peerTurns.turn', '=', turn)
    .where('peerThreads.kind', '=', 'mail'),
);

/** If a session's mail asked for this turn, tells that session how it ended. */
export async function mailReply(tx: Tx, { id: turn, status, reason }: Row<'turns'>, reply: string): Promise<void> {
  const [sender] = await senderOf(tx.db, { turn });
  if (!sender) return;
  const ending = status === 'done' ? '' : `(The turn ended as ${status}${reason ? `: ${reason}` : '.'})`;
  await deliver(tx, sender, {
    fromKind: 'agent',
    fromName: `@${sender.agent}`,
    toSubAgent: sender.subAgent,
    text: [clip(reply, LIMITS.contextChars), ending].filter(Boolean).join('\n\n') || '(It replied with no text.)',
    hops: sender.hops + 1,
    turn,
  });
}
