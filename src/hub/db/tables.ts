import type { Generated, Kysely, Selectable } from 'kysely';
import type { Outcome, TurnStatus } from '../../protocol/events.ts';
import type { Provider } from '../../protocol/lanes.ts';
import type { Budget, Spending } from '../../protocol/usage.ts';
import type { AuditEntry, Join } from '../../protocol/views.ts';
import type { DecisionTables } from '../decisions/tables.ts';
import type { FileTables } from '../files/tables.ts';
import type { JobTables } from '../jobs/tables.ts';
import type { OperationTables } from '../operations/tables.ts';
import type { PeerTables } from '../peers/tables.ts';
import type { PeopleTables } from '../people/tables.ts';
import type { RoomTables } from '../rooms/tables.ts';
import type { ScheduleTables } from '../schedules/tables.ts';
import type { SearchTables } from '../search/tables.ts';
import type { TaskTables } from '../tasks/tables.ts';
import type { TransferTables } from '../transfers/tables.ts';
import type { WebhookTables } from '../webhooks/tables.ts';

/** Times are milliseconds since 1970. Only column types that SQLite and PostgreSQL share are used. */
export interface Tables
  extends PeopleTables,
    RoomTables,
    JobTables,
    PeerTables,
    TransferTables,
    TaskTables,
    FileTables,
    DecisionTables,
    ScheduleTables,
    WebhookTables,
    OperationTables,
    SearchTables {
  devices: {
    id: string;
    owner: string;
    label: string;
    /** `local` is the one that runs in the hub's own process. */
    kind: 'local' | 'paired';
    tokenHash: string | null;
    /** JSON: the DeviceState last reported. */
    state: string | null;
    seenAt: number | null;
    /** Of the code in a pairing string that has not been used. */
    pairingHash: string | null;
    pairingExpiresAt: number | null;
    slotLimit: number | null;
    /** On PostgreSQL, the replica that holds its link. */
    replica: number | null;
    /** Counts the changes to what this row says of the link. */
    linkVersion: Generated<number>;
    /** JSON: the entries of its link's `repositories`. */
    repositories: string | null;
    deactivatedAt: number | null;
    removedAt: number | null;
    createdAt: number;
  };
  joins: Join & { tokenHash: string };
  agents: {
    id: string;
    workspace: string;
    name: string;
    device: string;
    /** JSON: AgentSettings but for the name. */
    settings: string;
    /** Its `cwd`, if its mode uses one. */
    folder: string | null;
    /** JSON: the ids of further devices, in order of preference. Null when there are none. */
    pool: string | null;
    createdAt: number;
    removedAt: number | null;
  };
  attachments: {
    id: string;
    workspace: string;
    uploader: string;
    /** Set once it is part of a message. Until then only its uploader can read it. */
    room: string | null;
    name: string;
    mediaType: string;
    size: number;
    createdAt: number;
    bytes: Uint8Array;
  };
  turns: {
    id: string;
    workspace: string;
    room: string;
    conversation: string;
    agent: string;
    requester: string;
    device: string;
    /** The position of the message that asked. */
    prompt: number;
    /** The message that is its reply, and that message's position. */
    message: string;
    position: number;
    /** The position of the first earlier reply that was still being written when it was claimed. */
    unheard: number | null;
    /** JSON: Grant[], when the request narrowed the agent's. */
    grants: string | null;
    /** Its rank in its device's queue, in which requesters take turns. */
    place: number;
    /** 1 while it waits without a slot, and 2 without its folder too. */
    parked: number;
    /** In a job: the turn that asked, the person's own turn that it all comes of, and how many lie between. */
    parent: string | null;
    root: string | null;
    depth: Generated<number>;
    /** On a root: how many times over its jobs may use the workspace's limits. */
    allowance: Generated<number>;
    /** JSON: Cap, the rights of the turn that asked. */
    cap: string | null;
    task: string | null;
    attempt: number | null;
    /** In a task: names the repository that a device must have cleared before it claims the turn. */
    need: string | null;
    priority: Generated<number>;
    /** JSON: Progress. */
    progress: string | null;
    status: TurnStatus;
    /** 0 until the first claim. */
    epoch: number;
    /** The last event committed in this epoch. */
    seq: number;
    tokenHash: string | null;
    reason: string | null;
    /** JSON: Usage. */
    usage: string | null;
    /** JSON: the Tokens that the gateway has passed. */
    metered: string | null;
    createdAt: number;
    /** When the harness got the prompt. */
    startedAt: number | null;
    stopAt: number | null;
    endedAt: number | null;
  };
  /** `parts` is JSON: Part[]. Written once, when the turn ends. */
  replies: { turn: string; parts: string };
  /** `batch` is JSON: Numbered[], the last of which has the number `seq`. */
  events: { turn: string; epoch: number; seq: number; batch: string };
  inbox: {
    id: string;
    turn: string;
    /** JSON: InboxRequest. */
    request: string;
    state: 'open' | Outcome;
    /** JSON: Answer. */
    answer: string | null;
    answeredBy: string | null;
    createdAt: number;
    expiresAt: number;
    /** When the device confirmed that it needs no answer any more. */
    closedAt: number | null;
  };
  audit: Pick<AuditEntry, 'id' | 'at' | 'action' | 'outcome' | 'subject' | 'detail'> & {
    workspace: string;
    by: string | null;
    agent: string | null;
    turn: string | null;
  };
  pushKeys: { id: number; publicKey: string; privateKey: string };
  subscriptions: { credential: string; endpoint: string; p256dh: string; auth: string; createdAt: number };
  /** The last push of an inbox item to one browser. */
  pushes: { credential: string; item: string; state: 'trying' | 'done'; at: number; expiresAt: number };
  reminders: { person: string; minutes: number | null };
  /** `sealed` is the key, encrypted, and `hint` its last characters. */
  fuelKeys: { workspace: string; provider: Provider; url: string; sealed: string; hint: string; createdAt: number };
  /** One day's turns of one person, agent or device: those that `whose` asked for, or all if that is empty. */
  spending: Record<keyof Spending | 'unpricedTokens', number> & {
    workspace: string;
    whose: string;
    /** Days since 1970, in UTC. */
    day: number;
    facet: 'person' | 'agent' | 'device';
    subject: string;
  };
  budgets: Pick<Budget, 'id' | 'period' | 'usd' | 'tokens'> & {
    workspace: string;
    kind: Budget['subject']['kind'];
    subject: string;
  };
  hubKeys: { id: number; fingerprint: string; salt: string; wrapped: string };
  requests: { caller: string; key: string; fingerprint: string; answer: string; createdAt: number };
}

export type Db = Kysely<Tables>;
export type Row<T extends keyof Tables> = Selectable<Tables[T]>;
