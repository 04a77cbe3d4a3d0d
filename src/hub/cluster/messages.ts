import type { Numbered } from '../../protocol/events.ts';
import type { HubFrame } from '../../protocol/link.ts';
import type { Row } from '../db/tables.ts';
import type { Relayed } from '../devices/link.ts';

/** What replicas tell each other. None of it is needed to be right: after a gap they read the tables. */
export type Message =
  | { type: 'bus'; channel: string; args: unknown[] }
  /** Messages may have been lost, or never sent. */
  | { type: 'doubt' }
  /** The sender has started, so its death will be noticed even before a roll call has found it. */
  | { type: 'hello' }
  /** The sender is stopping, and has said all. */
  | { type: 'bye' }
  | { type: 'link'; row: Row<'devices'> }
  | { type: 'nudge'; device: string; agents?: true }
  /** A turn's events that are not yet committed, beyond those told before. */
  | { type: 'tail'; turn: string; epoch: number; committed: number; events: Numbered[] }
  | { type: 'untail'; turn: string }
  | Passing;

export type Passing =
  | { type: 'frame'; device: string; frame: HubFrame; ms?: number }
  | { type: 'relayed'; device: string; answer: Relayed }
  | ViewerMessage;

/** A terminal's viewer, on its way `up` to the device or `down` from it. `data` is base64, but for `open`. */
export interface ViewerMessage {
  type: 'up' | 'down';
  device: string;
  viewer: string;
  kind: 'open' | 'bytes' | 'text' | 'close' | 'cut';
  data: string;
}
