import type { Handlers } from '../http/handler.ts';
import { listJobs } from '../jobs/jobs.ts';
import { findWorkspace } from '../people/access.ts';
import { lanesOf } from '../usage/routes.ts';
import { recentMessages } from './recent-messages.ts';
import { devicesWithSessions } from './sessions.ts';

export const overviewRoutes = {
  async 'GET /overview'({ hub, caller, query }) {
    const workspace = (await findWorkspace(hub.db, caller, query.workspace)).id;
    return {
      devices: (await devicesWithSessions(hub, caller, { ...query, workspace, q: '', limit: 10 })).devices,
      lanes: await lanesOf(hub.db, workspace),
      working: await listJobs(hub, caller, { workspace, state: 'working' }),
      finished: await listJobs(hub, caller, { workspace, state: 'finished', limit: 10 }),
      messages: await recentMessages(hub.db, caller, workspace),
    };
  },

  async 'GET /overview/devices'({ hub, caller, query }) {
    const workspace = (await findWorkspace(hub.db, caller, query.workspace)).id;
    return devicesWithSessions(hub, caller, { ...query, workspace });
  },
} satisfies Partial<Handlers>;
