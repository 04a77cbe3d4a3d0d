import { messageOf } from '../../protocol/failure.ts';
import { placedOn, specsOf } from '../agents/agents.ts';
import { prepared } from '../db/prepared.ts';
import { type Tx, transact } from '../db/transact.ts';
import { type DeviceLink, heldLink } from '../devices/device-link.ts';
import { noteLink, nudge } from '../devices/holder.ts';
import type { Hub } from '../hub.ts';
import { announce } from '../live/bus.ts';
import { dispatch } from '../turns/pools.ts';
import { specOf } from './turns.ts';

/**
 * Asks these devices, once the transaction is over, whether they have the repositories of the tasks that they could
 * claim. A yes is kept while there is such a task, and a no is asked about again each time.
 */
export function askAboutRepositories(tx: Tx, devices: string[]): void {
  for (const id of devices) nudge(tx, id);
  tx.after(() => {
    for (const link of devices.flatMap((id) => heldLink(tx.hub, id) ?? [])) {
      ask(tx.hub, link).catch((err) => tx.hub.log.error({ err }, 'could not ask about repositories'));
    }
  });
}

const queuedTasks = prepared((db, { device }: { device: string }) =>
  db
    .selectFrom('turns')
    .innerJoin('agents', 'agents.id', 'turns.agent')
    .innerJoin('tasks', 'tasks.id', 'turns.task')
    .innerJoin('people', 'people.id', 'turns.requester')
    .select(['turns.need', 'turns.agent', 'turns.requester', 'people.name'])
    .select(['tasks.spec', 'tasks.workspace', 'tasks.room'])
    .where('turns.task', 'is not', null)
    .where('turns.endedAt', 'is', null)
    .where('turns.epoch', '=', 0)
    .where(placedOn(device)),
);

async function ask(hub: Hub, link: DeviceLink): Promise<void> {
  const { id: device, owner } = link.device;
  const queued = await queuedTasks(hub.db, { device });
  const needs = new Map(queued.map((turn) => [turn.need ?? '', turn]));
  for (const need of link.repositories.keys()) if (!needs.has(need)) link.repositories.delete(need);
  for (const [need, turn] of needs) {
    if (link.repositories.get(need) === null) continue;
    const [agent] = await specsOf(hub.db, 'id', turn.agent);
    if (!agent) continue;
    const requester = { id: turn.requester, name: turn.name, ownsDevice: turn.requester === owner };
    const { problem } = await link
      .relay('repository', { agent, requester, repo: specOf(turn).repo })
      .catch((error) => ({ problem: messageOf(error) }));
    if (hub.links.get(device) !== link) return;
    link.repositories.set(need, problem);
    await transact(hub, async (tx) => {
      await noteLink(tx, device, { repositories: JSON.stringify([...link.repositories]) }, 'held');
      if (problem === null) await dispatch(tx, device);
      tx.after(() => hub.bus.emit(`device:${device}`));
      announce(tx, turn.workspace, { what: 'tasks', room: turn.room });
    });
  }
}
