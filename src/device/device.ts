import type { Logger } from 'pino';
import type { Home } from '../home/paths.ts';
import type { Placement } from '../protocol/agent.ts';
import type { Settings } from './config/settings.ts';
import type { OwnHistory } from './history/own-history.ts';
import type { Lanes } from './lanes/lanes.ts';
import type { Link, Pairing } from './link.ts';
import type { SandboxStatus } from './rights/sandbox-status.ts';
import type { Locks } from './turns/locks.ts';
import type { Slots } from './turns/slots.ts';
import type { Endpoint } from './warm/endpoint.ts';
import type { Pool } from './warm/pool.ts';

/** What every part of one running device shares. */
export interface Device {
  readonly home: Home;
  readonly pairing: Pairing;
  readonly version: string;
  readonly env: NodeJS.ProcessEnv;
  readonly log: Logger;
  readonly settings: Settings;
  readonly link: Link;
  readonly lanes: Lanes;
  readonly sandbox: SandboxStatus;
  readonly endpoint: Endpoint;
  readonly pool: Pool;
  readonly locks: Locks;
  readonly slots: Slots;
  readonly history: OwnHistory;
  /** Those that the hub has placed here. */
  agents: Placement[];
  draining: boolean;
}
