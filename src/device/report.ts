import { problemOf } from '../protocol/failure.ts';
import {
  type DeviceState,
  type HubFrame,
  RELAYS,
  type RelayInput,
  type RelayName,
  type RelayResult,
} from '../protocol/link.ts';
import type { Device } from './device.ts';
import { assess } from './rights/assess.ts';

/** What the device tells the hub of itself. Of its secrets, only the names. */
export function stateOf(device: Device): DeviceState {
  const { config, secrets } = device.settings;
  const { folders, mode, requesters } = config.ceiling;
  const assessed = device.agents.map((agent) => ({ id: agent.id, ...assess(device, agent) }));
  return {
    platform: process.platform,
    version: device.version,
    slots: config.slots,
    draining: device.draining,
    lanes: device.lanes.list(),
    ceiling: {
      folders,
      mode,
      requesters,
      requestersMayAnswer: config.inbox.requestersMayAnswer,
      secrets: [...secrets.keys()],
    },
    sandboxProblem: device.sandbox.problem,
    problems: Object.fromEntries(assessed.flatMap(({ id, problem }) => (problem ? [[id, problem]] : []))),
    holds: Object.fromEntries(assessed.flatMap(({ id, hold }) => (hold ? [[id, hold]] : []))),
    cautions: Object.fromEntries(assessed.map(({ id, cautions }) => [id, cautions])),
  };
}

export type Relays = { [N in RelayName]: (input: RelayInput<N>) => Promise<RelayResult<N>> };

/** One feature's answers to the hub. It costs nothing until it is asked. */
export interface Served<Table> {
  relays: Pick<Relays, keyof Table & RelayName>;
  close?(): Promise<unknown> | undefined;
}

/** Answers one of the hub's questions. Never rejects. */
export async function answerRelay(
  device: Device,
  relays: Relays,
  { id, name, input }: Extract<HubFrame, { type: 'relay' }>,
): Promise<void> {
  try {
    const result = await (relays[name] as (input: unknown) => Promise<unknown>)(RELAYS[name].input.parse(input));
    device.link.send({ type: 'relayed', id, result });
  } catch (error) {
    device.link.send({ type: 'relayed', id, error: problemOf(error) });
  }
}
