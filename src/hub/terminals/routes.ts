import { Failure } from '../../protocol/failure.ts';
import { recordOfPerson } from '../audit/record.ts';
import { findOwnDevice } from '../devices/devices.ts';
import type { Link } from '../devices/link.ts';
import { linkOf } from '../devices/routes.ts';
import type { Handlers } from '../http/handler.ts';
import type { Hub } from '../hub.ts';
import type { PersonCaller } from '../people/access.ts';

export const terminalRoutes = {
  'GET /devices/:id/terminals': async ({ hub, caller, id }) => (await ownLink(hub, caller, id)).relay('terminals', {}),

  async 'POST /devices/:id/terminals'({ hub, caller, id, body }) {
    const link = await ownLink(hub, caller, id);
    const terminal = await link.relay('openTerminal', body);
    await recordOfPerson(hub.db, caller.person, {
      action: 'device',
      outcome: 'terminal opened',
      subject: link.device.label,
    });
    return terminal;
  },

  'DELETE /devices/:id/terminals': async ({ hub, caller, id, query }) =>
    (await ownLink(hub, caller, id)).relay('closeTerminal', query),
} satisfies Partial<Handlers>;

/** A terminal has all its owner's rights, so it is for them alone, and not for a script that holds their token. */
export async function ownLink(hub: Hub, caller: PersonCaller, device: string): Promise<Link> {
  const own = await findOwnDevice(hub.db, caller, device);
  if (caller.credential.kind === 'api')
    throw new Failure('forbidden', 'An API token opens no terminal. Sign in to the app.');
  return linkOf(hub, own);
}
