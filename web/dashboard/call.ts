import { failureOf } from '../../src/protocol/client.ts';
import { type DashboardApi, WRITE_HEADER } from '../../src/protocol/dashboard.ts';
import { Failure } from '../../src/protocol/failure.ts';

const TOKEN = 'gangway.dashboard';
const PATIENCE_MS = 10_000;

type Query = Record<string, string | number | undefined>;

export async function call<R extends keyof DashboardApi>(route: R, query: Query = {}): Promise<DashboardApi[R]> {
  return request(route, query, localStorage.getItem(TOKEN) ?? '');
}

/** Trades the launch key in the address, if there is one, for a session, and takes it out. A #/place may follow it. */
export async function redeemKey(): Promise<void> {
  const [, key, place = ''] = /^#key=([\w-]+)(#\/.*)?$/.exec(location.hash) ?? [];
  if (!key) return;
  try {
    localStorage.setItem(TOKEN, (await request('POST /session', {}, key)).writeToken);
  } catch (error) {
    if (error instanceof Failure && error.code === 'unreachable') throw error;
  }
  history.replaceState(null, '', `/${place}`);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

async function request<R extends keyof DashboardApi>(route: R, query: Query, token: string): Promise<DashboardApi[R]> {
  const [method, path] = route.split(' ');
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  const response = await fetch(`/api${path}?${new URLSearchParams(given)}`, {
    method,
    headers: method === 'GET' ? {} : { [WRITE_HEADER]: token },
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Failure('unreachable', 'The device does not answer.');
  });
  if (!response.ok) throw failureOf(response.status, await response.text());
  return response.json();
}
