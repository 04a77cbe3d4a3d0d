import { request } from 'node:http';
import { API } from '../../src/protocol/api.ts';
import { API_ROOT, WORKSPACE_HEADER } from '../../src/protocol/client.ts';
import type { Who } from '../../test/access/cases.ts';
import type { Figure } from '../figure.ts';
import { median } from '../sampling.ts';
import { type Call, callsFor } from '../sweep/calls.ts';
import { compare, faultOf, type Timing, type Timings } from '../sweep/compare.ts';
import { onStage, type Stage } from '../sweep/stage.ts';

const HASHES = 'hashes a password, slowly by design';
const PUSHES = "it needs a browser vendor's push service";
const UNTIMED = {
  'PUT /notifications/push': PUSHES,
  'POST /notifications/test': PUSHES,
  'POST /network/discovery': 'it listens on the local network for a fixed time',
};
const SLOW = ['POST /session/password', 'POST /logins', 'PUT /password', 'POST /accounts', 'POST /resets'];

/** On a busy machine, BENCH_CPU=1 counts the processor time of this process, which the hub is in. */
function now(): number {
  const { user, system } = process.cpuUsage();
  return process.env.BENCH_CPU ? (user + system) / 1_000 : performance.now();
}

export async function measure(): Promise<Figure[]> {
  // A change is made only once, so a first round has the code compiled.
  await onStage('small', timeRoutes);
  const [small, large] = [await onStage('small', timeRoutes), await onStage('large', timeRoutes)];
  const excused = { ...UNTIMED, ...Object.fromEntries(SLOW.map((route) => [route, HASHES])) };
  return compare({ names: Object.keys(API), small, large, atMost: 50, excused });
}

/** A read is timed for each kind of caller who may make it, and the slowest counts. */
async function timeRoutes(stage: Stage): Promise<Timings> {
  const calls = callsFor(stage);
  const rank = (route: string) => stage.cases[route]?.last ?? (route.startsWith('GET') ? -1 : 0);
  const routes = Object.keys({ ...stage.cases, ...calls }).filter((route) => !(route in UNTIMED));
  const timings: Timings = new Map();
  for (const route of routes.sort((a, b) => rank(a) - rank(b))) {
    try {
      const call: Call = { ...stage.cases[route], ...(await calls[route]?.()) };
      const reads = route.startsWith('GET');
      const results = [];
      for (const who of call.may?.slice(0, reads ? undefined : 1) ?? []) {
        const samples = [];
        while (samples.length < (reads ? 3 : 1)) samples.push(await send(stage, route, call, who));
        results.push({ ms: median(samples.map(({ ms }) => ms)), bytes: samples[0].bytes });
      }
      if (results.length > 0) timings.set(route, results.sort((a, b) => b.ms - a.ms)[0]);
    } catch (error) {
      timings.set(route, faultOf(String(error)));
    }
  }
  return timings;
}

/** Until the answer's end, or a stream's first event. Rejects unless it succeeds. */
function send({ hub, tokens, ids }: Stage, route: string, { id = '', query = {}, body, ...call }: Call, who: Who) {
  const [method, path] = route.split(' ');
  const url = `${hub.url}${API_ROOT}${path.replace(':id', id)}?${new URLSearchParams(query as Record<string, string>)}`;
  const workspace = who === 'outsider' ? {} : { [WORKSPACE_HEADER]: ids.workspace };
  const headers = { authorization: `Bearer ${tokens[who]}`, ...workspace, ...call.headers };
  const start = now();
  return new Promise<Exclude<Timing, { fault: string }>>((resolve, reject) => {
    request(url, { method, headers }, async (response) => {
      const chunks: Buffer[] = [];
      for await (const chunk of response) {
        chunks.push(chunk);
        if (response.headers['content-type']?.includes('event-stream')) break;
      }
      const [ms, answer] = [now() - start, Buffer.concat(chunks)];
      if ((response.statusCode ?? 500) < 300) resolve({ ms, bytes: answer.length });
      else reject(new Error(`${response.statusCode} ${answer}`));
    })
      .on('error', reject)
      .end(typeof body === 'string' ? body : JSON.stringify(body));
  });
}
