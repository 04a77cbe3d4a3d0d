import { Failure } from '../../protocol/failure.ts';
import type { FuelKey } from '../../protocol/fuel.ts';
import { PROVIDERS } from '../../protocol/gateway.ts';
import { Provider } from '../../protocol/lanes.ts';
import { parseInput } from '../../protocol/problems.ts';
import { agentsOf, devicesFor, sendAgents } from '../agents/agents.ts';
import { type Deed, record } from '../audit/record.ts';
import { isPostgres } from '../db/locks.ts';
import type { Row } from '../db/tables.ts';
import { type Tx, transact } from '../db/transact.ts';
import type { Handlers } from '../http/handler.ts';
import type { Hub } from '../hub.ts';
import { announce } from '../live/bus.ts';
import { findWorkspace } from '../people/access.ts';
import { findManaged } from '../people/admins.ts';
import { checkBaseUrl } from './base-url.ts';
import { keyFor, UNREADABLE, useOf } from './keys.ts';

/** Four characters of a shorter key would be too much of it. */
const HINTED_CHARS = 20;

export const fuelRoutes = {
  async 'GET /fuel'({ hub, caller, query }) {
    const { id, role } = await findWorkspace(hub.db, caller, query.workspace);
    const rows = await hub.db
      .selectFrom('fuelKeys')
      .selectAll()
      .where('workspace', '=', id)
      .orderBy('provider')
      .execute();
    return { keys: rows.map((row) => viewOf(hub, role === 'member' ? { ...row, hint: '' } : row)) };
  },

  'PUT /fuel/:id': ({ hub, caller, id, body }) =>
    transact(hub, async (tx) => {
      const provider = parseInput(Provider, id, 'the provider');
      const workspace = await findManaged(tx.db, caller, body.workspace, 'store a key');
      if (isPostgres(tx.db)) await (await import('../db/shared-key.ts')).refuseBareKey(tx.db);
      const [old] = await keyFor(tx.db, { workspace, provider });
      const use = { workspace, provider, url: checkBaseUrl(provider, body.url ?? old?.url ?? PROVIDERS[provider].url) };
      const hint = body.key.length < HINTED_CHARS ? '' : body.key.slice(-4);
      const row = { ...use, sealed: hub.vault.seal(body.key, useOf(use)), hint, createdAt: Date.now() };
      await tx.db
        .insertInto('fuelKeys')
        .values(row)
        .onConflict((conflict) => conflict.columns(['workspace', 'provider']).doUpdateSet(row))
        .execute();
      await changed(tx, row, { outcome: old ? 'replaced' : 'added', by: caller.person });
      return viewOf(hub, row);
    }),

  'DELETE /fuel/:id': ({ hub, caller, id, query }) =>
    transact(hub, async (tx) => {
      const provider = parseInput(Provider, id, 'the provider');
      const workspace = await findManaged(tx.db, caller, query.workspace, 'remove a key');
      const row = await tx.db
        .deleteFrom('fuelKeys')
        .where((eb) => eb.and({ workspace, provider }))
        .returningAll()
        .executeTakeFirst();
      if (!row) throw new Failure('not_found', `The workspace has no ${provider} key. See \`gangway fuel list\`.`);
      await changed(tx, row, { outcome: 'removed', by: caller.person });
      return {};
    }),
} satisfies Partial<Handlers>;

function viewOf(hub: Hub, row: Row<'fuelKeys'>): FuelKey {
  const { provider, url, hint, createdAt } = row;
  return { provider, url, hint, problem: hub.vault.open(row.sealed, useOf(row)) ? null : UNREADABLE, createdAt };
}

async function changed(tx: Tx, key: Row<'fuelKeys'>, deed: Pick<Deed, 'outcome' | 'by'>): Promise<void> {
  const { workspace, provider, url } = key;
  await record(
    tx.db,
    { workspace },
    { ...deed, action: 'fuel', subject: `${PROVIDERS[provider].label} key`, detail: url },
  );
  for (const device of new Set((await agentsOf(tx.db, workspace)).flatMap(devicesFor))) await sendAgents(tx, device);
  announce(tx, workspace, { what: 'fuel' });
}
