import { type Expression, type SqlBool, sql } from 'kysely';
import type { AgentSettings, AgentSpec } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Provider } from '../../protocol/lanes.ts';
import { clip } from '../../protocol/text.ts';
import type { Agent } from '../../protocol/views.ts';
import { prepared } from '../db/prepared.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { stateOf } from '../devices/devices.ts';
import type { Hub } from '../hub.ts';

export const DEVICE_REMOVED =
  'Its device was removed. Move it to another, on its page or with `gangway agent edit NAME --device LABEL`.';

export function settingsOf(row: Pick<Row<'agents'>, 'name' | 'settings'>): AgentSettings {
  return { ...(JSON.parse(row.settings) as Omit<AgentSettings, 'name'>), name: row.name };
}

export function agentsOf(db: Db, workspace: string): Promise<Row<'agents'>[]> {
  return db
    .selectFrom('agents')
    .selectAll()
    .where('workspace', '=', workspace)
    .where('removedAt', 'is', null)
    .orderBy('name')
    .execute();
}

const agentBy = (column: 'name' | 'id') =>
  prepared((db, { workspace, key }: { workspace: string; key: string }) =>
    db
      .selectFrom('agents')
      .selectAll()
      .where('workspace', '=', workspace)
      .where('removedAt', 'is', null)
      .where(column, '=', key),
  );
const [agentByName, agentById] = [agentBy('name'), agentBy('id')];

/** The agent with that id, name or @name, if the workspace has it. */
export async function agentCalled(db: Db, workspace: string, ref: string): Promise<Row<'agents'> | undefined> {
  const wanted = { workspace, key: ref.replace(/^@/, '').toLowerCase() };
  return (await agentByName(db, wanted))[0] ?? (await agentById(db, wanted))[0];
}

export async function findAgent(db: Db, workspace: string, ref: string): Promise<Row<'agents'>> {
  const agent = await agentCalled(db, workspace, ref);
  if (agent) return agent;
  const names = (await agentsOf(db, workspace)).map(({ name }) => name);
  const others = names.length ? `Ask one of: ${clip(names.join(', '), 300)}; or add` : 'Add';
  throw new Failure('unknown_agent', `There is no agent "${ref}". ${others} it with \`gangway agent add NAME\`.`);
}

/** Its own device, and then those of its pool. */
export function devicesFor({ device, pool }: Pick<Row<'agents'>, 'device' | 'pool'>): string[] {
  return [device, ...(pool ? (JSON.parse(pool) as string[]) : [])];
}

/** A pool's devices have one owner, so only that person's agents are looked at. */
export function placedOn(device: string): Expression<SqlBool> {
  return sql<SqlBool>`(agents.device in (
    select sibling.id from devices this join devices sibling on sibling.owner = this.owner where this.id = ${device})
    and (agents.device = ${device} or agents.pool like '%"' || ${device} || '"%'))`;
}

const keysOf = prepared((db, { workspace }: { workspace: string }) =>
  db.selectFrom('fuelKeys').select('provider').where('workspace', '=', workspace).orderBy('provider'),
);

export async function providersOf(db: Db, workspace: string): Promise<Provider[]> {
  return (await keysOf(db, { workspace })).map(({ provider }) => provider);
}

function specs(db: Db) {
  return db
    .selectFrom('agents')
    .innerJoin('workspaces', 'workspaces.id', 'agents.workspace')
    .select(['agents.id', 'agents.name', 'agents.settings', 'agents.workspace', 'workspaces.name as workspaceName']);
}

const SPECS_BY = {
  id: prepared((db, { value }: { value: string }) => specs(db).where('agents.id', '=', value)),
  device: prepared((db, { value }: { value: string }) =>
    specs(db).where(placedOn(value)).where('agents.removedAt', 'is', null),
  ),
};

export async function specsOf(db: Db, by: 'id' | 'device', value: string): Promise<AgentSpec[]> {
  const rows = await SPECS_BY[by](db, { value });
  return Promise.all(
    rows.map(async (row) => ({
      ...settingsOf(row),
      id: row.id,
      workspace: row.workspaceName,
      providers: await providersOf(db, row.workspace),
    })),
  );
}

/** Tells a device, if it is connected, which agents are placed on it. */
export async function sendAgents(tx: Tx, device: string): Promise<void> {
  const agents = (await specsOf(tx.db, 'device', device)).map(({ charter: _, ...placement }) => placement);
  tx.after(() => tx.hub.links.get(device)?.send({ type: 'agents', agents }));
}

export async function viewsOf(hub: Hub, rows: Row<'agents'>[]): Promise<Agent[]> {
  if (rows.length === 0) return [];
  const devices = await hub.db
    .selectFrom('devices')
    .select(['id', 'label', 'state', 'removedAt'])
    .where('id', 'in', [...new Set(rows.flatMap(devicesFor))])
    .execute();
  const known = new Map(devices.map((device) => [device.id, { ...device, state: stateOf(device) }]));
  const refOf = (id: string): Agent['device'] => ({ id, label: known.get(id)?.label ?? '', online: hub.links.has(id) });
  return rows.map((row) => {
    const ids = devicesFor(row).filter((id) => id === row.device || !known.get(id)?.removedAt);
    const devices = ids.map((id) => known.get(id));
    const problems = devices.map((device) =>
      device?.removedAt ? DEVICE_REMOVED : (device?.state?.problems[row.id]?.message ?? device?.state?.holds[row.id]),
    );
    return {
      id: row.id,
      workspace: row.workspace,
      ...settingsOf(row),
      device: refOf(row.device),
      pool: ids.slice(1).map(refOf),
      problem: (problems.every(Boolean) && problems[0]) || null,
      cautions: [...new Set(devices.flatMap((device) => device?.state?.cautions[row.id] ?? []))],
    };
  });
}
