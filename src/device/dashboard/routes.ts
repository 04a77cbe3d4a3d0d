import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type * as z from 'zod';
import { parseFields } from '../../harness/fields.ts';
import { Id } from '../../protocol/agent.ts';
import type { DashboardApi } from '../../protocol/dashboard.ts';
import { Failure } from '../../protocol/failure.ts';
import { HistoryQuery, PageQuery, SessionsQuery } from '../../protocol/history.ts';
import { LaneChange } from '../../protocol/lanes.ts';
import { parseInput } from '../../protocol/problems.ts';
import { readPage } from '../transcripts/page.ts';
import { journaledTurns, recentTurns, summarize } from '../transcripts/recent.ts';
import { logTail } from './log-tail.ts';
import { overviewOf } from './overview.ts';
import type { DashboardOptions } from './serve.ts';
import { acceptWaiting } from './waiting-servers.ts';

const MOST_TURNS = 200;

type Routes = {
  [R in Exclude<keyof DashboardApi, 'POST /session'>]: (
    query: URLSearchParams,
    response: ServerResponse,
  ) => Promise<DashboardApi[R]>;
};

export function createRoutes(options: DashboardOptions): Routes {
  const { home, device, logPath } = options;
  const instance = randomUUID();

  return {
    'GET /overview': async () => ({ instance, ...overviewOf(options) }),
    async 'GET /turns'(query) {
      const limit = Math.min(count(query, 'limit') || MOST_TURNS, MOST_TURNS);
      const running = device.runningTurns();
      const turns = await recentTurns(home.journals, limit);
      // A long turn stays in view, with its Stop, however many have come since.
      for (const id of running.filter((id) => !turns.some(({ turn }) => turn === id))) {
        const summary = await summarize(home.journals, id);
        if (summary) turns.push(summary);
      }
      // Asked twice, as a turn may have begun or ended while the journals were read.
      running.push(...device.runningTurns());
      for (const summary of turns)
        if (summary.endedAt === null && running.includes(summary.turn)) summary.status = 'running';
      return { turns, more: limit < MOST_TURNS && (await journaledTurns(home.journals)).length > limit };
    },
    'GET /transcript': (query) => readPage(home.journals, turnOf(query), count(query, 'from')),
    'GET /sessions': async (query) => (await device.history()).sessions(parseQuery(SessionsQuery, query)),
    'GET /session': async (query) => (await device.history()).page(parseQuery(PageQuery, query)),
    'GET /search': async (query) => (await device.history()).search(parseQuery(HistoryQuery, query)),
    'GET /log': async () => ({ path: logPath, lines: await logTail(logPath) }),
    async 'POST /stop-turn'(query) {
      if (!device.stopTurn(turnOf(query))) throw new Failure('not_running', 'That turn is no longer running.');
      return null;
    },
    async 'POST /accept'(query) {
      acceptWaiting(home, device.status().agents, query.get('server') ?? '');
      device.reload();
      return null;
    },
    async 'POST /lanes'(query) {
      const { data } = LaneChange.safeParse(parseFields(query.get('change') ?? ''));
      if (!data) throw new Failure('invalid_request', 'change must be JSON with harnesses, and online or fuel.');
      await device.changeLanes(data);
      return null;
    },
    async 'POST /reload'() {
      device.reload();
      return null;
    },
    // Both close this server, so the answer leaves first.
    async 'POST /restart'(_query, response) {
      // A config that the device could not start with is refused here, where the page can say so.
      device.reload();
      response.once('close', () => options.restart());
      return null;
    },
    async 'POST /stop'(_query, response) {
      response.once('close', () => options.stop());
      return null;
    },
  };
}

function parseQuery<T>(schema: z.ZodType<T>, query: URLSearchParams): T {
  return parseInput(schema, Object.fromEntries(query), 'the query');
}

function turnOf(query: URLSearchParams): string {
  const { data } = Id.safeParse(query.get('turn'));
  if (!data) throw new Failure('invalid_request', 'turn must be the id of a turn.');
  return data;
}

function count(query: URLSearchParams, name: string): number {
  const text = query.get(name) ?? '0';
  if (!/^\d{1,15}$/.test(text)) throw new Failure('invalid_request', `${name} must be a whole number.`);
  return Number(text);
}
