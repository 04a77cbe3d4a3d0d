import type { FastifyRequest } from 'fastify';
import { Failure } from '../../protocol/failure.ts';
import type { Db, Row } from '../db/tables.ts';
import { findOwnDevice, listDevices } from '../devices/devices.ts';
import { linkOf } from '../devices/routes.ts';
import type { Handlers } from '../http/handler.ts';
import type { Listener } from '../http/listener.ts';
import type { Hub } from '../hub.ts';
import { findWorkspace, type PersonCaller, workspacesOf } from '../people/access.ts';
import { hubOwner } from '../people/profiles.ts';
import { firewallFor } from './firewall.ts';

const PAGE = 50;
const PING_MS = 2_000;
/** Longer than all the steps' own limits together. */
const CHECK_MS = 90_000;

export const networkRoutes = {
  async 'GET /network'({ hub, caller, request }) {
    const { port, loopback, proxied, discovery } = listenerOf(request);
    const facts = { platform: process.platform, port, loopback, discovery: discovery !== null };
    const mayDiscover = await managesHub(hub.db, caller);
    return {
      ...facts,
      url: hub.url(),
      version: hub.version,
      mayDiscover,
      firewall: firewallFor({ ...facts, proxied }),
    };
  },

  async 'GET /network/devices'({ hub, caller, query: { after = '' } }) {
    const workspace = await findWorkspace(hub.db, caller, undefined);
    const all = await listDevices(hub, caller, { workspace: workspace.id });
    const rest = all.filter(({ id }) => id > after).sort((one, other) => (one.id < other.id ? -1 : 1));
    const page = rest.slice(0, PAGE);
    const online = page.filter((device) => device.online).map(({ id }) => id);
    const rows = online.length
      ? await hub.db.selectFrom('devices').selectAll().where('id', 'in', online).execute()
      : [];
    const trips = new Map(await Promise.all(rows.map(async (row) => [row.id, await roundTrip(hub, row)] as const)));
    const devices = page.map((device) => ({
      ...device,
      roundTripMs: trips.get(device.id) ?? null,
      versionDiffers: device.version !== null && device.version !== hub.version,
    }));
    return { devices, next: rest.length > PAGE ? (page.at(-1)?.id ?? null) : null };
  },

  async 'POST /network/discovery'({ hub, caller, request }) {
    if (!(await managesHub(hub.db, caller)))
      throw new Failure('forbidden', "Only an admin in a workspace of the hub's owner can look for hubs. Ask one.");
    const { discovery } = listenerOf(request);
    if (discovery) return { hubs: await discovery.look() };
    throw new Failure(
      'conflict',
      'This hub uses no mDNS: it listens on loopback only, or has GANGWAY_MDNS=off. `gangway join` looks for hubs from any computer.',
    );
  },

  async 'POST /devices/:id/connection-check'({ hub, caller, id }) {
    const device = await findOwnDevice(hub.db, caller, id);
    return linkOf(hub, device).relay('checkConnection', {}, CHECK_MS);
  },
} satisfies Partial<Handlers>;

const listenerOf = (request: FastifyRequest) => request.server.getDecorator<Listener>('listener');

/** Any member can make a workspace and be its admin, which says nothing of the hub's computer. */
async function managesHub(db: Db, { person }: PersonCaller): Promise<boolean> {
  const owner = await hubOwner(db);
  if (!owner) return false;
  const [own, owners] = await Promise.all([workspacesOf(db, person), workspacesOf(db, owner.id)]);
  return owner.id === person || own.some(({ id, role }) => role !== 'member' && owners.some((one) => one.id === id));
}

async function roundTrip(hub: Hub, device: Row<'devices'>): Promise<number | null> {
  const start = performance.now();
  try {
    await linkOf(hub, device).relay('ping', {}, PING_MS);
    return Math.ceil((performance.now() - start) * 10) / 10;
  } catch {
    return null;
  }
}
