import { posix } from 'node:path';
import type { ForkPlan } from '../../protocol/fork.ts';
import { agentsOf } from '../agents/agents.ts';
import type { Row } from '../db/tables.ts';
import { linkOf } from '../devices/routes.ts';
import type { Hub } from '../hub.ts';

export async function planOf(hub: Hub, device: Row<'devices'>, workspace: string, session: string): Promise<ForkPlan> {
  const prospect = await linkOf(hub, device).relay('forkProspect', { session });
  const all = await agentsOf(hub.db, workspace);
  // With a pool, a turn could start on a device that lacks the copy.
  const fitting = all.filter(
    (agent) => prospect.agents.includes(agent.id) && agent.device === device.id && !agent.pool,
  );
  const stem = `${folderName(prospect.folder).slice(0, 20)} ${prospect.harness.replace('-code', '')}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '');
  let suggestion = stem;
  for (let count = 2; all.some(({ name }) => name === suggestion); count++) suggestion = `${stem}-${count}`;
  return { ...prospect, device: device.id, agents: fitting.map(({ id, name }) => ({ id, name })), suggestion };
}

export function folderName(folder: string): string {
  return posix.basename(folder.replaceAll('\\', '/'));
}
