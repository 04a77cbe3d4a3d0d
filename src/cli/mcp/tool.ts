import type * as z from 'zod';
import type { Home } from '../../home/paths.ts';
import type { Call } from '../../protocol/client.ts';
import type { Peer } from '../../protocol/peers.ts';
import { parseInput } from '../../protocol/problems.ts';
import type { Caller } from './caller.ts';
import type { Mailbox } from './mailbox.ts';

/** One call of a tool. */
export interface Context {
  home: Home;
  caller: Caller;
  mailbox: Mailbox;
  /** Rejects, with the mend, when the hub cannot be used. Each `call` is repeated for a while if the hub is away. */
  link(): Promise<{ call: Call; peer: Peer }>;
  /** The harness has given the call up. */
  cancelled: AbortSignal;
  /** That, or it is time to answer before it does. */
  timeUp: AbortSignal;
  /** Runs once the result has been written, which it never is for a call that was cancelled. */
  onceWritten(action: () => void): void;
}

export interface Tool {
  description: string;
  input: z.ZodObject;
  /** It changes nothing, so a harness need not ask before it. */
  readOnly?: true;
  run(input: unknown, context: Context): Promise<object>;
}

export function tool<S extends z.ZodObject>(
  about: { description: string; input: S; readOnly?: true },
  run: (input: z.output<S>, context: Context) => Promise<object>,
): Tool {
  return { ...about, run: (input, context) => run(parseInput(about.input, input ?? {}, 'the arguments'), context) };
}
