import { Failure } from '../../protocol/failure.ts';
import type { Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import type { Hub } from '../hub.ts';
import { findWorkspace } from '../people/access.ts';
import { dispatch } from '../turns/pools.ts';
import { cutOff } from './cut-off.ts';
import { deviceView, findOwnDevice, listDevices } from './devices.ts';
import { noteLink } from './holder.ts';
import type { Link } from './link.ts';
import { changed, newPairing, refuseNamesake, register } from './register.ts';

export const deviceRoutes = {
  async 'GET /devices'({ hub, caller, query }) {
    const workspace = await findWorkspace(hub.db, caller, query.workspace);
    return { devices: await listDevices(hub, caller, { workspace: workspace.id }) };
  },

  async 'POST /devices'({ hub, caller, body }) {
    const { id, pairing } = await transact(hub, async (tx) => {
      const device = await register(tx, caller.person, body.label);
      return { id: device.id, pairing: await newPairing(tx, device) };
    });
    return { pairing, device: await deviceView(hub, caller, id) };
  },

  async 'POST /devices/:id/pairing'({ hub, caller, id }) {
    const device = paired(await findOwnDevice(hub.db, caller, id));
    const pairing = await transact(hub, async (tx) => {
      await changed(tx, device);
      return newPairing(tx, device);
    });
    return { pairing, device: await deviceView(hub, caller, device.id) };
  },

  async 'PATCH /devices/:id'({ hub, caller, id, body }) {
    const before = await findOwnDevice(hub.db, caller, id);
    const { label = before.label, slotLimit = before.slotLimit, active = !before.deactivatedAt } = body;
    const deactivatedAt = active ? null : (paired(before).deactivatedAt ?? Date.now());
    const device = { ...before, label, slotLimit, deactivatedAt };
    await transact(hub, async (tx) => {
      await refuseNamesake(tx.db, device);
      await noteLink(tx, device.id, { label, slotLimit, deactivatedAt });
      await changed(tx, device, active === !before.deactivatedAt ? 'changed' : active ? 'reactivated' : 'deactivated');
      if (!active) await cutOff(tx, device, 'deactivated');
      const link = hub.links.get(device.id);
      if (link) tx.after(() => Object.assign(link.device, { label, slotLimit }));
    });
    await transact(hub, (tx) => dispatch(tx, device.id));
    return deviceView(hub, caller, device.id);
  },

  async 'DELETE /devices/:id'({ hub, caller, id }) {
    const device = paired(await findOwnDevice(hub.db, caller, id));
    await transact(hub, async (tx) => {
      const gone = { removedAt: Date.now(), tokenHash: null, pairingHash: null, pairingExpiresAt: null };
      await tx.db.updateTable('devices').set(gone).where('id', '=', device.id).execute();
      await changed(tx, device, 'removed');
      await cutOff(tx, device, 'removed');
    });
    return {};
  },

  async 'POST /devices/:id/probe'({ hub, caller, id }) {
    const device = await findOwnDevice(hub.db, caller, id);
    await linkOf(hub, device).relay('probe', {});
    return deviceView(hub, caller, device.id);
  },

  async 'PATCH /devices/:id/lanes'({ hub, caller, id, body }) {
    const device = await findOwnDevice(hub.db, caller, id);
    await linkOf(hub, device).relay('lanes', body);
    const what = [
      body.online !== undefined && (body.online ? 'online' : 'offline'),
      body.fuel && `on ${body.fuel} fuel`,
    ];
    const outcome = `${body.harnesses?.join(', ') ?? 'all lanes'} ${what.filter(Boolean).join(' and ') || 'unchanged'}`;
    await transact(hub, (tx) => changed(tx, device, outcome));
    return deviceView(hub, caller, device.id);
  },
} satisfies Partial<Handlers>;

export function linkOf(hub: Hub, { id, label }: Row<'devices'>): Link {
  const link = hub.links.get(id);
  if (!link) throw new Failure('device_offline', `${label} is offline. Start Gangway there.`);
  return link;
}

function paired(device: Row<'devices'>): Row<'devices'> {
  if (device.kind === 'paired') return device;
  throw new Failure(
    'forbidden',
    `${device.label} runs in the hub's own process. To do without it, run \`gangway hub\` in place of \`gangway up\`.`,
  );
}
