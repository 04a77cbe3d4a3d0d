import type { Usage } from '../../protocol/events.ts';
import type { Row } from '../db/tables.ts';
import type { Tx } from '../db/transact.ts';
import { addToSums } from './sums.ts';
import { larger, minus, NO_TOKENS, plus, type Tokens } from './tokens.ts';

const UNREPORTED: Usage = { ...NO_TOKENS, costUsd: null };

/** Adds a turn that has just ended to the daily sums. False for one that never reached a model. */
export async function countTurn(tx: Tx, turn: Row<'turns'>): Promise<boolean> {
  const usage = await withMetered(tx, turn);
  if (!usage && !turn.startedAt) return false;
  await addToSums(tx.db, turn, 1, usage ?? UNREPORTED);
  return true;
}

/** Stores what the gateway has passed for a turn. If that has ended meanwhile, it goes to the daily sums too. */
export async function countMetered(tx: Tx, turn: Row<'turns'>): Promise<void> {
  const usage = await withMetered(tx, turn);
  if (!usage || !turn.endedAt) return;
  const more = minus(usage, parsed<Usage>(turn.usage) ?? NO_TOKENS);
  await addToSums(tx.db, turn, turn.usage || turn.startedAt ? 0 : 1, {
    ...more,
    costUsd: usage.costUsd === null ? null : 0,
  });
}

/** The device and the gateway tell of the same calls, so the higher count holds. */
async function withMetered({ hub, db, otherwise }: Tx, turn: Row<'turns'>): Promise<Usage | undefined> {
  const reported = parsed<Usage>(turn.usage);
  const fresh = hub.meter.take(turn.id);
  if (fresh) otherwise(() => hub.meter.add(turn.id, fresh));
  if (!fresh && !turn.metered) return reported;
  const metered = plus(parsed<Tokens>(turn.metered) ?? NO_TOKENS, fresh ?? NO_TOKENS);
  const usage = { ...larger(reported ?? NO_TOKENS, metered), costUsd: reported?.costUsd ?? null };
  await db
    .updateTable('turns')
    .set({ metered: JSON.stringify(metered), usage: turn.endedAt ? JSON.stringify(usage) : null })
    .where('id', '=', turn.id)
    .execute();
  return usage;
}

function parsed<T>(json: string | null): T | undefined {
  return json ? (JSON.parse(json) as T) : undefined;
}
