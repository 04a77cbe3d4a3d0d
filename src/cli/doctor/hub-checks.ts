import type { Home } from '../../home/paths.ts';
import { greet, routeChecks } from '../../home/route-checks.ts';
import type { Check } from '../../protocol/checks.ts';
import { messageOf } from '../../protocol/failure.ts';
import type { ProcessStatus } from '../control/messages.ts';
import { send } from '../control/send.ts';

const READY_MS = 5_000;

/** Whether this home's hub is reached at its public URL. A stopped hub fails only where it is all that the home is for. */
export async function hubChecks(home: Home, alone: boolean): Promise<Check[]> {
  try {
    const hub = (await send(home, 'hub', 'status'))?.hub;
    if (!hub) return [{ name: 'Hub', ok: !alone, detail: 'Not running.', command: alone ? 'gangway hub' : null }];
    const { instance, pin } = await greet(hub.local);
    const route = await routeChecks({ url: hub.url, pin: pin ?? undefined }, { instance });
    return [...route, await databaseCheck(hub)];
  } catch (error) {
    return [{ name: 'Hub', ok: false, detail: messageOf(error), command: null }];
  }
}

async function databaseCheck({ local, database }: NonNullable<ProcessStatus['hub']>): Promise<Check> {
  const { ok } = await fetch(`${local.url}/readyz`, { signal: AbortSignal.timeout(READY_MS) });
  const detail = ok ? database : `${database} does not answer, or the hub is stopping.`;
  return { name: 'Database', ok, detail, command: ok ? null : 'gangway logs' };
}
