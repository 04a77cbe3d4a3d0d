import type { Home } from '../../home/paths.ts';
import { greet, routeChecks } from '../../home/route-checks.ts';
import type { Check } from '../../protocol/checks.ts';
import { messageOf } from '../../protocol/failure.ts';
import { send } from '../control/send.ts';

/** Whether this home's hub is reached at its public URL. A stopped hub fails only where it is all that the home is for. */
export async function hubChecks(home: Home, alone: boolean): Promise<Check[]> {
  try {
    const hub = (await send(home, 'hub', 'status'))?.hub;
    if (!hub) return [{ name: 'Hub', ok: !alone, detail: 'Not running.', command: alone ? 'gangway hub' : null }];
    const { instance, pin } = await greet(hub.local);
    return await routeChecks({ url: hub.url, pin: pin ?? undefined }, { instance });
  } catch (error) {
    return [{ name: 'Hub', ok: false, detail: messageOf(error), command: null }];
  }
}
