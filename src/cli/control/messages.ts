import type { RunningDevice } from '../../device/running-device.ts';
import type { RunningHub } from '../../hub/start.ts';
import type { Lane, LaneChange } from '../../protocol/lanes.ts';

export interface ProcessStatus {
  pid: number;
  version: string;
  node: string;
  startedAt: number;
  daemon: boolean;
  log: string;
  service: boolean;
  dashboard: string | null;
  hub: Pick<RunningHub, 'url' | 'local' | 'pin' | 'database'> | null;
  device: ReturnType<RunningDevice['status']> | null;
}

/** What each request to a running process answers. */
export interface Results {
  status: ProcessStatus;
  reload: null;
  stop: null;
  /** With 1, it does not wait for running turns. */
  restart: null;
  /** Its URL. Starts it if need be, on the port given. */
  dashboard: string;
  /** Once each has been looked for; with true, looked for again. */
  lanes: Lane[];
  changeLanes: null;
}
export type Request = keyof Results;

export type Argument<R extends Request> = R extends 'changeLanes' ? LaneChange : R extends 'lanes' ? boolean : number;

/** A caller sends one line, "KEY REQUEST [JSON]", and gets this as JSON; the connection then closes. */
export type Reply<R extends Request> = { proof: string } & (
  | { result: Results[R] }
  | { error: { code: string; message: string } }
);
