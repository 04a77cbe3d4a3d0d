import type { Named } from '../../protocol/views.ts';
import { findAgent } from '../agents/agents.ts';
import type { Db } from '../db/tables.ts';
import type { Handlers } from '../http/handler.ts';
import { findWorkspace, mayRead } from '../people/access.ts';

/** How many of the latest entries are looked through for a member's, before those are looked up instead. */
const SCANNED = 2_000;

export const auditRoutes = {
  async 'GET /audit'({ hub, caller, query }) {
    const workspace = await findWorkspace(hub.db, caller, query.workspace);
    let select = hub.db
      .selectFrom('audit')
      .leftJoin('turns', 'turns.id', 'audit.turn')
      .leftJoin('agents', 'agents.id', 'audit.agent')
      .leftJoin('devices', 'devices.id', 'turns.device')
      .leftJoin('people as deciders', 'deciders.id', 'audit.by')
      .leftJoin('people as requesters', 'requesters.id', 'turns.requester')
      .selectAll('audit')
      .select(['turns.room', 'turns.conversation', 'turns.requester', 'agents.name as agentName'])
      .select(['deciders.name as byName', 'requesters.name as requesterName'])
      .where('audit.workspace', '=', workspace.id)
      .where((eb) => eb.or([eb('audit.turn', 'is', null), mayRead(caller, 'turns.room')]))
      .orderBy('audit.id', 'desc')
      .limit(query.limit + 1);
    // A member sees what they did or asked for, and what was done on their devices.
    if (workspace.role === 'member') {
      const { person } = caller;
      select = select.where((eb) => eb.or({ 'audit.by': person, 'turns.requester': person, 'devices.owner': person }));
    }
    if (query.agent) select = select.where('audit.agent', '=', (await findAgent(hub.db, workspace.id, query.agent)).id);
    if (query.action) select = select.where('audit.action', '=', query.action);
    if (query.before) select = select.where('audit.id', '<', query.before);

    const edge = workspace.role === 'member' ? await edgeOfScan(hub.db, workspace.id, query.before) : undefined;
    let rows = await (edge ? select.where('audit.id', '>', edge) : select).execute();
    if (edge && rows.length <= query.limit)
      rows = await select.where('audit.id', 'in', concerning(hub.db, workspace.id, caller.person)).execute();
    const entries = rows.slice(0, query.limit).map(({ id, at, action, outcome, subject, detail, ...row }) => ({
      ...{ id, at, action, outcome, subject, detail },
      by: named(row.by, row.byName),
      requester: named(row.requester, row.requesterName),
      agent: named(row.agent, row.agentName),
      turn:
        row.turn && row.room && row.conversation
          ? { id: row.turn, room: row.room, conversation: row.conversation }
          : null,
    }));
    return { entries, next: rows.length > query.limit ? (entries.at(-1)?.id ?? null) : null };
  },
} satisfies Partial<Handlers>;

async function edgeOfScan(db: Db, workspace: string, before?: string): Promise<string | undefined> {
  const all = db.selectFrom('audit').select('id').where('workspace', '=', workspace);
  const older = before ? all.where('id', '<', before) : all;
  return (await older.orderBy('id', 'desc').limit(1).offset(SCANNED).executeTakeFirst())?.id;
}

/** Each turn has an entry by its requester, which leads to its others. */
function concerning(db: Db, workspace: string, person: string) {
  const own = db.selectFrom('audit').where((eb) => eb.and({ by: person, workspace }));
  const onOwnDevices = db
    .selectFrom('turns')
    .select('id as turn')
    .where('workspace', '=', workspace)
    .where('device', 'in', db.selectFrom('devices').select('id').where('owner', '=', person));
  const ofTurns = db.selectFrom('audit').select('id').where('turn', 'in', own.select('turn').unionAll(onOwnDevices));
  return own.select('id').unionAll(ofTurns);
}

function named(id: string | null, name: string | null): Named | null {
  return id && name ? { id, name } : null;
}
