import type { Generated } from 'kysely';
import type { Mail, Party } from '../../protocol/peers.ts';

export interface PeerTables {
  peers: {
    id: string;
    person: string;
    device: string;
    name: string;
    harness: string;
    session: string | null;
    /** The process that holds the lease. */
    instance: string | null;
    folder: string | null;
    progress: string | null;
    /** The length of the chain that it last read from, at `heardAt`. */
    hops: Generated<number>;
    heardAt: Generated<number>;
    leaseUntil: Generated<number>;
    seenAt: number | null;
    /** When it was last seen or written to. */
    usedAt: number;
  };
  /** Sub-agents that ask for their own mail. */
  peerListeners: { peer: string; subAgent: string; expiresAt: number };
  mail: {
    id: string;
    person: string;
    fromKind: Party['kind'];
    fromName: string;
    fromPeer: string | null;
    fromSubAgent: string | null;
    toName: string;
    /** Null in mail to an agent. */
    toPeer: string | null;
    toSubAgent: string | null;
    text: string;
    state: Mail['state'];
    hops: number;
    turn: string | null;
    createdAt: number;
    readAt: number | null;
  };
  peerQuestions: {
    id: string;
    peer: string;
    question: string;
    options: string;
    recommended: string | null;
    /** An open one has expired once `expiresAt` is past. */
    state: 'open' | 'answered' | 'withdrawn';
    answer: string | null;
    createdAt: number;
    expiresAt: number;
  };
  /** A session's conversation with an agent: all its mail to that agent, or one job. */
  peerThreads: {
    id: string;
    peer: string;
    kind: 'mail' | 'job';
    agent: string;
    conversation: string;
    grants: string | null;
  };
  peerTurns: { turn: string; thread: string; hops: number; subAgent: string | null };
}
