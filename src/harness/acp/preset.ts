import type { ToolCall } from '../../policy/tool-call.ts';
import type { Command } from '../../process/spawn.ts';
import type { Stamps } from '../../process/stamps.ts';
import type { Driver, End, HarnessEvent, Host, SessionSpec } from '../driver.ts';
import type { Fields } from '../fields.ts';
import type { Turn } from '../turn.ts';
import type { Scene } from './tool-call.ts';

/** What is particular to one program that speaks the Agent Client Protocol. */
export interface Preset extends Pick<Driver, 'id' | 'probe' | 'refuses'> {
  /** Its name, for messages. */
  label: string;
  actsUnasked?: true;
  /** Writes what the process will read, and notes in `stamps` the person's files that went into it. */
  start(spec: SessionSpec, stamps: Stamps): Promise<Start>;
  /** `call` holds all that has been said of one call so far. Left out, the protocol's own fields are read. */
  toolCall?(call: Fields, scene: Scene): ToolCall;
  /** How a turn ends on this JSON-RPC error, if the program has its own way to tell. */
  readError?(error: Fields, loginMend: string): End | undefined;
  /** Events in place of the usual reading of a `session/update`. */
  readUpdate?(update: Fields): HarnessEvent[] | undefined;
  /** The answer to a request that is the program's own. Undefined for one that it does not know either. */
  answer?(method: string, params: Fields, turn: Turn, host: Host): Promise<object> | undefined;
  /** Whether a call that has run without asking may stand. Left out, those that change nothing may. */
  mayGoUnasked?(call: ToolCall): boolean;
}

export interface Start {
  command: Command;
  /** What mends a missing or refused login, as a sentence. */
  loginMend: string;
  /** The protocol has no system prompt. What the command could not be given goes ahead of the first prompt. */
  preamble?: string;
  /** A model to choose through the protocol, if the command could not be given it. */
  model?: string | null;
  /** A method to name in `authenticate`. It must not open a browser. */
  authenticate?: string;
  /** A rejection has no room for a reason. Called ahead of each, where there is another way to the model. */
  explainDenial?(message: string): Promise<void>;
  /** For the first turn to show. */
  notices?: string[];
}
