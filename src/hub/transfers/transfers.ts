import { newId } from '../../home/tokens.ts';
import { DAY_MS } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { type NewTransfer, TRANSFER_LIMITS } from '../../protocol/transfers.ts';
import type { Row } from '../db/tables.ts';
import { storable, type Tx } from '../db/transact.ts';
import { findOwnDevice } from '../devices/devices.ts';
import type { Hub } from '../hub.ts';
import type { PersonCaller } from '../people/access.ts';

export type TransferRow = Row<'transfers'>;

/** Wakes the owner's browsers, held calls and pumps. */
function announceTo(hub: Hub, owner: string): void {
  hub.bus.emit(`person:${owner}`, { what: 'transfers' });
}

export async function addTransfer(tx: Tx, caller: PersonCaller, { from, to, path }: NewTransfer): Promise<string> {
  const { db, hub } = tx;
  const owner = caller.person;
  const [source, target] = [await findOwnDevice(db, caller, from), await findOwnDevice(db, caller, to)];
  if (source.id === target.id)
    throw new Failure('invalid_request', `The file is already on ${target.label}. Send it to another device.`);
  const open = await db
    .selectFrom('transfers')
    .select('id')
    .where('owner', '=', owner)
    .where('endedAt', 'is', null)
    .execute();
  if (open.length >= TRANSFER_LIMITS.openPerPerson)
    throw new Failure('too_many', `You have ${open.length} transfers under way. Wait for one, or cancel one.`);
  const [id, now] = [newId('trf'), Date.now()];
  await db
    .insertInto('transfers')
    .values({
      id,
      owner,
      source: source.id,
      target: target.id,
      path,
      state: 'waiting',
      bytes: 0,
      createdAt: now,
      movedAt: now,
    })
    .execute();
  tx.after(() => announceTo(hub, owner));
  return id;
}

/** False, and nothing is changed, if the transfer has ended, or if the column named by `unless` is set. */
export async function advance(
  hub: Hub,
  { id, owner }: Pick<TransferRow, 'id' | 'owner'>,
  changes: Partial<TransferRow>,
  unless: 'stamp' | 'sha256' | 'endedAt' = 'endedAt',
): Promise<boolean> {
  const changed = await hub.db
    .updateTable('transfers')
    .set({ ...changes, movedAt: Date.now() })
    .where('id', '=', id)
    .where('endedAt', 'is', null)
    .where(unless, 'is', null)
    .returning('id')
    .executeTakeFirst();
  if (changed) announceTo(hub, owner);
  return !!changed;
}

export function fail(hub: Hub, transfer: Pick<TransferRow, 'id' | 'owner'>, reason: string): Promise<boolean> {
  return advance(hub, transfer, { state: 'failed', reason: storable(reason), endedAt: Date.now() });
}

/** Fails the owner's transfers that can no longer finish, and forgets old ones. */
export async function expire(hub: Hub, owner: string): Promise<void> {
  const { idleDays, listedDays } = TRANSFER_LIMITS;
  const open = await hub.db
    .selectFrom('transfers')
    .innerJoin('devices', (join) =>
      join.on((eb) => eb.or([eb('devices.id', '=', eb.ref('source')), eb('devices.id', '=', eb.ref('target'))])),
    )
    .select(['transfers.id', 'movedAt', 'label', 'removedAt'])
    .where('transfers.owner', '=', owner)
    .where('endedAt', 'is', null)
    .execute();
  for (const { id, movedAt, label, removedAt } of open) {
    if (removedAt) await fail(hub, { id, owner }, `The device ${label} was removed.`);
    else if (movedAt < Date.now() - idleDays * DAY_MS)
      await fail(
        hub,
        { id, owner },
        `It stood still for ${idleDays} days. Send it again when both devices are online.`,
      );
  }
  await hub.db
    .deleteFrom('transfers')
    .where('owner', '=', owner)
    .where('endedAt', '<', Date.now() - listedDays * DAY_MS)
    .execute();
}

/** A device has arrived or left, so its transfers can go on, or have a new reason to wait. */
export async function announcePresence(tx: Tx, { id, owner }: Row<'devices'>): Promise<void> {
  const open = await tx.db
    .selectFrom('transfers')
    .select('id')
    .where('owner', '=', owner)
    .where('endedAt', 'is', null)
    .where((eb) => eb.or([eb('source', '=', id), eb('target', '=', id)]))
    .executeTakeFirst();
  if (open) tx.after(() => announceTo(tx.hub, owner));
}

/** The source may be a Windows computer. */
export function nameOf(path: string): string {
  return path.split(/^([a-z]:|~?\\)/i.test(path) ? /[\\/]/ : '/').findLast(Boolean) ?? path;
}
