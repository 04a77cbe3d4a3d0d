import type { Logger } from 'pino';
import type { Cluster } from './cluster/cluster.ts';
import type { Db } from './db/tables.ts';
import type { Vault } from './db/vault.ts';
import type { Link } from './devices/link.ts';
import type { Bus } from './live/bus.ts';
import type { Clock } from './schedules/clock.ts';
import type { Intake } from './turns/intake.ts';
import type { Meter } from './usage/meter.ts';

/** What every feature of one running hub shares. */
export interface Hub {
  readonly db: Db;
  readonly bus: Bus;
  /** The connected devices, by id, also those of other replicas. */
  readonly links: Map<string, Link>;
  /** Set on PostgreSQL. */
  cluster?: Cluster;
  /** The claimed turns whose events this process takes in, by id. */
  readonly intakes: Map<string, Intake>;
  readonly vault: Vault;
  readonly clock: Clock;
  readonly meter: Meter;
  readonly log: Logger;
  readonly version: string;
  readonly notice: string | null;
  /** Where people reach this hub. */
  url(): string;
  /** Set when it serves a certificate of its own making. */
  readonly pin: string | null;
}
