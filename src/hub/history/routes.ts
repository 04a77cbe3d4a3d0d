import { findOwnDevice } from '../devices/devices.ts';
import { linkOf } from '../devices/routes.ts';
import type { Handlers } from '../http/handler.ts';

export const historyRoutes = {
  'GET /devices/:id/sessions': async ({ hub, caller, id, query }) =>
    linkOf(hub, await findOwnDevice(hub.db, caller, id)).relay('sessions', query),

  'GET /devices/:id/session': async ({ hub, caller, id, query }) =>
    linkOf(hub, await findOwnDevice(hub.db, caller, id)).relay('session', query),
} satisfies Partial<Handlers>;
