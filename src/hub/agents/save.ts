import type { AgentSettings } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import { clip } from '../../protocol/text.ts';
import type { Agent } from '../../protocol/views.ts';
import { record } from '../audit/record.ts';
import type { Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import { stateOf } from '../devices/devices.ts';
import type { Hub } from '../hub.ts';
import { announce } from '../live/bus.ts';
import { found } from '../people/access.ts';
import { refuseMembersName } from '../people/names.ts';
import { dispatch } from '../turns/pools.ts';
import { agentCalled, devicesFor, providersOf, sendAgents, settingsOf, viewsOf } from './agents.ts';
import { harnessesAfter } from './harnesses.ts';

const DEFAULTS: Omit<AgentSettings, 'name'> = {
  charter: '',
  harnesses: [],
  effort: null,
  mode: 'assistant',
  tools: [],
  grants: null,
  verify: [],
  mcpServers: [],
  cwd: null,
};

export const DEFAULT_SETTINGS = JSON.stringify(DEFAULTS);

/** Stores a new or changed agent on `devices`, unless the first of them finds that its folder is missing. */
export async function saveAgent(
  hub: Hub,
  by: string,
  before: Row<'agents'>,
  { model, ...given }: Partial<AgentSettings> & { model?: string | null },
  devices: string[],
): Promise<Agent> {
  const { id, workspace } = before;
  const [device = before.device] = devices;
  const state = stateOf(
    await hub.db.selectFrom('devices').select('state').where('id', '=', device).executeTakeFirstOrThrow(),
  );
  const current = settingsOf(before).harnesses;
  const untouched = current.length > 0 && !given.harnesses && model === undefined;
  const changes = untouched
    ? given
    : { ...given, harnesses: harnessesAfter(current, { ...given, model }, state?.lanes ?? []) };
  const agent = {
    ...settingsOf(changed(before, changes, devices)),
    id,
    workspace: await nameOf(hub, workspace),
    providers: await providersOf(hub.db, workspace),
  };
  const checked = await hub.links.get(device)?.relay('check', { agent });
  // The device's own config may give a coding agent its folder, so with none here only the device can say.
  if (agent.mode === 'coding' && !agent.cwd && (!checked || checked.problem?.code === 'folder_missing')) {
    throw new Failure('invalid_request', 'cwd: a coding agent needs a folder. Give one (--cwd DIR).');
  }
  if (checked?.problem?.code === 'folder_missing') throw new Failure('folder_missing', checked.problem.message);

  const row = await transact(hub, async (tx) => {
    // Another edit may have landed while the device was asked.
    const stored = await tx.db.selectFrom('agents').selectAll().where('id', '=', id).executeTakeFirst();
    const current = stored ?? before;
    const row = changed(found(current.removedAt ? undefined : current, 'agent', id), changes, devices);
    const namesake = await agentCalled(tx.db, workspace, row.name);
    if (namesake && namesake.id !== id) {
      throw new Failure('name_taken', `There is already an agent "${row.name}". Pick another name, or edit that one.`);
    }
    if (row.name !== stored?.name) await refuseMembersName(tx.db, workspace, row.name);
    await tx.db
      .insertInto('agents')
      .values(row)
      // If the id were set too, SQLite would read every table that refers to agents.
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ ...row, id: undefined }))
      .execute();
    const detail = differences(current, row);
    await record(
      tx.db,
      { workspace, agent: id },
      { action: 'agent', outcome: stored ? 'changed' : 'added', subject: `@${row.name}`, detail, by },
    );
    const touched = [...new Set([...devices, ...devicesFor(current)])];
    for (const one of touched) await sendAgents(tx, one);
    await tx.db
      .updateTable('turns')
      .set({ device })
      .where((eb) => eb.and({ agent: id, epoch: 0 }))
      .where('device', 'not in', devices)
      .where('endedAt', 'is', null)
      .execute();
    for (const one of touched) tx.after(() => hub.bus.emit(`device:${one}`));
    await dispatch(tx, device);
    announce(tx, workspace, { what: 'agents' });
    return row;
  });
  const view = found((await viewsOf(hub, [row]))[0], 'agent', id);
  if (!checked) return view;
  return { ...view, problem: checked.problem?.message ?? checked.hold ?? null, cautions: checked.cautions };
}

function changed(
  row: Row<'agents'>,
  changes: Partial<AgentSettings>,
  [device = row.device, ...pool]: string[],
): Row<'agents'> {
  const { name, ...settings } = { ...settingsOf(row), ...changes };
  const folder = settings.mode === 'assistant' ? null : settings.cwd;
  if (settings.mode === 'assistant' && settings.mcpServers.length > 0) {
    throw new Failure(
      'invalid_request',
      'mcpServers: an assistant has only the hub tools. Use the mode custom, and list mcp__SERVER among its tools.',
    );
  }
  return {
    ...row,
    name,
    device,
    pool: pool.length > 0 ? JSON.stringify(pool) : null,
    folder,
    settings: JSON.stringify(settings),
  };
}

function differences(before: Row<'agents'>, after: Row<'agents'>): string {
  const shown = (row: Row<'agents'>): string[] =>
    Object.entries({ ...settingsOf(row), devices: devicesFor(row) }).map(
      ([key, value]) => `${key}: ${JSON.stringify(value)}`,
    );
  const old = new Set(shown(before));
  return shown(after)
    .flatMap((line) => (old.has(line) ? [] : clip(line, 400)))
    .join('; ');
}

async function nameOf(hub: Hub, workspace: string): Promise<string> {
  return (await hub.db.selectFrom('workspaces').select('name').where('id', '=', workspace).executeTakeFirstOrThrow())
    .name;
}
