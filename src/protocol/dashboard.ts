import type { Mode } from './agent.ts';
import type { FinalStatus, InboxRequest, Outcome, StepEvent, Usage } from './events.ts';
import type { HistoryHits, SessionPage, Sessions } from './history.ts';
import type { Choice, Lane, Mend } from './lanes.ts';

/** Every write carries it. Its value comes with the session. */
export const WRITE_HEADER = 'x-gangway-dashboard';

export interface TurnSummary {
  turn: string;
  agent: string;
  requester: string;
  /** Its start only. */
  prompt: string;
  /** `unfinished`: the journal has no end, and the turn is not known to be at work. */
  status: FinalStatus | 'running' | 'unfinished';
  startedAt: number;
  endedAt: number | null;
}

/** A line of a journal, as it is shown. A `call` and the `step`s with its id are one tool call. */
export type TranscriptItem = { at: number } & (
  | { type: 'prompt'; agent: string; requester: string; text: string }
  | { type: 'text'; text: string }
  | { type: 'notice'; text: string }
  | { type: 'call'; id: string; tool: string; input?: string; result?: string }
  | StepEvent
  | { type: 'ask'; item: string; kind: InboxRequest['kind']; text: string }
  | { type: 'answered'; item: string; outcome: Outcome }
  | { type: 'end'; status: FinalStatus; reason?: string; usage?: Usage }
);

export interface TranscriptPage {
  items: TranscriptItem[];
  /** The byte of the journal at which to read on. */
  next: number;
  /** Whether there is more to read already. */
  more: boolean;
}

export interface PlacedAgent {
  id: string;
  name: string;
  /** Its key under `agents` in config.json. */
  key: string;
  mode: Mode;
  harnesses: Choice[];
  folder: string | null;
  problem: string | null;
}

export interface WaitingServer {
  /** A digest of all that the server runs or calls, so that what is accepted is what was shown. */
  id: string;
  name: string;
  agents: string[];
  lines: string[];
  missingSecrets: string[];
  /** Why it cannot be accepted. */
  problem: string | null;
}

export interface Overview {
  /** Changes with each start. */
  instance: string;
  version: string;
  label: string | null;
  hub: string;
  link: { state: 'connecting' | 'connected' | 'offline' | 'refused'; since: number; cause: string | null };
  draining: boolean;
  running: number;
  lanes: Lane[];
  sandboxProblem: Mend | null;
  agents: PlacedAgent[];
  waitingServers: WaitingServer[];
  configPath: string;
  /** What is wrong with the config file as it is now. */
  configProblem: string | null;
}

export interface LogLine {
  /** The byte of the log at which it starts. */
  offset: number;
  at: number | null;
  level: 'info' | 'warn' | 'error';
  message: string;
  details: string;
}

/** What each call under /api answers. Arguments go in the query string, and the launch key in WRITE_HEADER. */
export interface DashboardApi {
  'POST /session': { writeToken: string };
  'GET /overview': Overview;
  'GET /turns': { turns: TurnSummary[]; more: boolean };
  'GET /transcript': TranscriptPage;
  'GET /sessions': Sessions;
  'GET /session': SessionPage;
  'GET /search': HistoryHits;
  'GET /log': { path: string; lines: LogLine[] };
  'POST /stop-turn': null;
  'POST /accept': null;
  'POST /lanes': null;
  'POST /reload': null;
  'POST /restart': null;
  'POST /stop': null;
}
