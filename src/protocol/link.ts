import * as z from 'zod';
import { AgentSpec, Ceiling, Grants, Id, Placement, SandboxProblem } from './agent.ts';
import { AttemptRef, Changes, DiffRequest, Fate, Landed, Landing, Patches, Repo, TaskBrief } from './attempts.ts';
import { Answer, Numbered } from './events.ts';
import { FORK_RELAYS } from './fork.ts';
import { HISTORY_RELAYS } from './history.ts';
import { Lane, LaneChange } from './lanes.ts';
import { LIMITS } from './limits.ts';
import { NETWORK_RELAYS } from './network.ts';
import { TERMINAL_RELAYS } from './terminals.ts';
import { Memory, Said } from './tools.ts';
import { TRANSFER_RELAYS } from './transfers.ts';
import { Attachment, Named } from './views.ts';

/** The device sends its version in this header of the upgrade request; the hub refuses one it does not speak. */
export const PROTOCOL_HEADER = 'gangway-protocol';
export const PROTOCOL_VERSION = 1;
/** Holds the one-time code of a pairing string, by which the hub comes to know the device's own token. */
export const PAIRING_HEADER = 'gangway-pairing';

const Problem = z.object({ code: z.string().max(100), message: z.string().max(LIMITS.reasonChars) });
export type Problem = z.infer<typeof Problem>;

const Hold = z.string().max(LIMITS.reasonChars);
const Cautions = z.array(z.string().max(LIMITS.reasonChars)).max(10);

export const DeviceState = z.object({
  platform: z.string().max(100),
  version: z.string().max(100),
  slots: z.int().min(1).max(256),
  /** It is finishing its turns before a restart, and takes no more. */
  draining: z.boolean(),
  lanes: z.array(Lane).max(50),
  ceiling: Ceiling,
  sandboxProblem: SandboxProblem,
  /** By agent id: why its turn would be refused now. */
  problems: z.record(Id, Problem),
  /** By agent id: why its turns must stay queued, for want of a lane. */
  holds: z.record(Id, Hold),
  /** By agent id: what someone should know before sharing it. */
  cautions: z.record(Id, Cautions),
});
export type DeviceState = z.infer<typeof DeviceState>;

const Requester = Named.extend({ ownsDevice: z.boolean() });

const lease = { turn: Id, epoch: z.int().positive() };

/**
 * A claim. The hub sends it again, with a fresh token, on every connection until the turn has ended;
 * the device's journal decides whether that means start, go on, or only resend.
 */
export const Run = z.object({
  type: z.literal('run'),
  ...lease,
  /** The last sequence number that the hub has committed. */
  acked: z.int().nonnegative(),
  token: z.string(),
  agent: AgentSpec,
  conversation: Id,
  requester: Requester,
  /** Narrows the agent's own grants. */
  grants: Grants.nullable(),
  memory: Memory,
  task: TaskBrief.nullable(),
  prompt: z.object({
    position: z.int(),
    /** The agent that wrote it, in a job. */
    from: z.string().nullable(),
    text: z.string(),
    attachments: z.array(Attachment),
    /** What others said since this agent last heard from the conversation. */
    missed: z.array(Said),
    /** The position of the last prompt that reached this agent here, or 0. A session that is behind it is stale. */
    heard: z.int(),
  }),
});
export type Run = z.infer<typeof Run>;

/** What the hub can ask a device, and the schema of each result. Nothing of it is stored. */
export const RELAYS = {
  probe: { input: z.object({}), result: z.object({}) },
  /** Whether it could take a task on this repository. */
  repository: {
    input: z.object({ agent: Placement, requester: Requester, repo: Repo.nullable() }),
    result: z.object({ problem: Hold.nullable() }),
  },
  changes: { input: AttemptRef, result: Changes },
  diff: { input: AttemptRef.extend(DiffRequest.shape), result: Patches },
  land: { input: AttemptRef.extend({ landing: Landing }), result: Landed },
  discard: { input: AttemptRef, result: z.object({}) },
  fates: { input: z.object({ attempts: z.array(AttemptRef).max(100) }), result: z.object({ fates: z.array(Fate) }) },
  ...TERMINAL_RELAYS,
  ...HISTORY_RELAYS,
  ...FORK_RELAYS,
  ...TRANSFER_RELAYS,
  ...NETWORK_RELAYS,
  lanes: { input: LaneChange, result: z.object({}) },
  check: {
    input: z.object({ agent: Placement }),
    result: z.object({ problem: Problem.nullable(), hold: Hold.optional(), cautions: Cautions }),
  },
} as const;
export type RelayName = keyof typeof RELAYS;
export type RelayInput<N extends RelayName> = z.infer<(typeof RELAYS)[N]['input']>;
export type RelayResult<N extends RelayName> = z.infer<(typeof RELAYS)[N]['result']>;

export const HubFrame = z.discriminatedUnion('type', [
  /** `turns` are all that the hub holds open on this device: any other has ended, and must stop. */
  z.object({ type: z.literal('welcome'), device: z.object({ id: Id, label: z.string() }), turns: z.array(Id) }),
  z.object({ type: z.literal('agents'), agents: z.array(Placement) }),
  Run,
  z.object({ type: z.literal('ack'), ...lease, seq: z.int().nonnegative() }),
  /** The hub has ended the turn and wants no more of it. */
  z.object({ type: z.literal('release'), turn: Id }),
  z.object({ type: z.literal('stop'), turn: Id }),
  z.object({ type: z.literal('answer'), turn: Id, item: Id, answer: Answer }),
  z.object({ type: z.literal('warm'), agent: AgentSpec, conversation: Id.optional() }),
  z.object({
    type: z.literal('relay'),
    id: z.int(),
    name: z.enum(Object.keys(RELAYS) as RelayName[]),
    input: z.unknown(),
  }),
]);
export type HubFrame = z.infer<typeof HubFrame>;

export const DeviceFrame = z.discriminatedUnion('type', [
  /** The first frame of a connection, and again whenever something in it changes. */
  z.object({ type: z.literal('state'), state: DeviceState }),
  z.object({ type: z.literal('events'), ...lease, events: z.array(Numbered).min(1) }),
  /** A session that is run by hand has changed. */
  z.object({ type: z.literal('history') }),
  z.object({ type: z.literal('relayed'), id: z.int(), result: z.unknown().optional(), error: Problem.optional() }),
]);
export type DeviceFrame = z.infer<typeof DeviceFrame>;
