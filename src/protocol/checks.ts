import { API_ROOT } from './client.ts';
import { Failure, messageOf } from './failure.ts';

export const PROBE_PATH = `${API_ROOT}/probe`;
const MAX_SKEW_MS = 60_000;
const MAX_GREETING_CHARS = 1_000;

/** One line of `gangway doctor`, or one step of a connection check. */
export interface Check {
  name: string;
  ok: boolean;
  detail: string;
  /** What mends it. */
  command: string | null;
}

export const passed = (name: string, detail: string): Check => ({ name, ok: true, detail, command: null });
export const failed = (name: string, detail: string): Check => ({ name, ok: false, detail, command: null });

/** Passes with what `look` returns, or fails with what it throws. */
export async function checked(name: string, look: () => string | Promise<string>): Promise<Check> {
  try {
    return passed(name, await look());
  } catch (error) {
    return failed(name, messageOf(error));
  }
}

export interface Greeting {
  /** Differs for each running hub. */
  instance: string;
  pin: string | null;
  /** How far this clock is ahead of the hub's. Null if the hub does not tell its time. */
  skewMs: number | null;
  /** It came together with the event that the hub sends seconds later. */
  buffered: boolean;
}

/** The first event of the probe's stream. */
export async function readGreeting(url: string, chunks: AsyncIterable<string>): Promise<Greeting> {
  let heard = '';
  for await (const chunk of chunks) {
    heard += chunk;
    if (heard.includes('\n\n') || heard.length > MAX_GREETING_CHARS) break;
  }
  const [, instance, pin = null, now] =
    /^data: \{"instance":"([\w-]+)","pin":(?:null|"([\w-]+)")(?:,"now":(\d+))?[,}]/.exec(heard) ?? [];
  if (!instance)
    throw new Failure('unreachable', `What answers at ${url} is not a Gangway hub. Check the URL and the proxy.`);
  return { instance, pin, skewMs: now ? Date.now() - Number(now) : null, buffered: heard.includes('event: end') };
}

export function clockChecks({ skewMs }: Greeting): Check[] {
  if (skewMs === null) return [];
  if (Math.abs(skewMs) <= MAX_SKEW_MS) return [passed('Clock', "within a minute of the hub's")];
  const skew = `${Math.round(Math.abs(skewMs) / 60_000)} min ${skewMs > 0 ? 'ahead of' : 'behind'}`;
  const detail = `This clock is ${skew} the hub's, so certificates and pairing strings may seem out of date. Switch on network time on both computers.`;
  return [failed('Clock', detail)];
}
