import type { History } from '../history/history.ts';
import type { Placement } from '../protocol/agent.ts';
import type { Lane, LaneChange, Mend } from '../protocol/lanes.ts';
import type { Config } from './config/config.ts';
import type { LinkStatus } from './link.ts';

export interface DeviceStatus {
  id: string | null;
  label: string | null;
  /** The hub's URL. */
  hub: string;
  link: LinkStatus;
  draining: boolean;
  lanes: Lane[];
  sandboxProblem: Mend | null;
  agents: Placement[];
  secrets: string[];
  running: number;
  warm: number;
}

export interface RunningDevice {
  /** Resolves when the hub has first welcomed the device. */
  linked: Promise<void>;
  status(): DeviceStatus;
  /** For the owner, on this computer: unmasked, and whether or not it is shared. */
  history(): Promise<History>;
  config(): Config;
  /** Reads the config and the secrets again. Throws, and keeps the old ones, if they are bad. */
  reload(): void;
  /** Why none of an agent's lanes can take a turn now, if none can. */
  whyNoLane(agent: Placement): string | null;
  /** Looks for the harnesses, and tries the sandbox, again. */
  probe(): Promise<unknown>;
  /** Saves it too. A lane that is brought online stops cooling down. */
  changeLanes(change: LaneChange): Promise<void>;
  /** Takes no more turns, and resolves once the hub has the end of every turn here, or cannot be reached. */
  drain(): Promise<void>;
  /** Ends a running turn as `stopped`. False if there is none with that id. */
  stopTurn(id: string): boolean;
  /** The ids of the turns at work. */
  runningTurns(): string[];
  close(): Promise<void>;
}
