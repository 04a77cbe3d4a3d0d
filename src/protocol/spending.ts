import { dayText } from './days.ts';
import type { Fuel } from './lanes.ts';
import type { Budget, Spending } from './usage.ts';

/** What a budget in dollars alone counts for uncached tokens that have no reported cost. */
export const ASSUMED_USD_PER_MILLION = 5;

export const ASSUMED_NOTE = `With no limit in tokens, turns with no reported cost count as $${ASSUMED_USD_PER_MILLION} a million uncached tokens.`;

export function tokensOf({ inputTokens, outputTokens }: Pick<Spending, 'inputTokens' | 'outputTokens'>): number {
  return inputTokens + outputTokens;
}

export function dollars(usd: number): string {
  const maximumFractionDigits = usd < 0.1 ? 4 : 2;
  return `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits })}`;
}

/** Never shows a cost that nobody reported as nothing, nor a part of the cost as the whole. */
export function costText({ costUsd, unpricedTurns }: Spending): string {
  if (costUsd === null) return 'not reported';
  return `${unpricedTurns > 0 ? '≥ ' : ''}${dollars(costUsd)}`;
}

export function unpricedNote({ turns, unpricedTurns }: Spending): string | null {
  if (unpricedTurns === 0) return null;
  const share = `${unpricedTurns.toLocaleString('en')} of ${turns.toLocaleString('en')}`;
  return `No cost was reported for ${share} ${turns === 1 ? 'turn' : 'turns'}.`;
}

export function subjectText({ kind, name }: Budget['subject']): string {
  return kind === 'agent' ? `@${name}` : name;
}

/** Such as "$5.00 or 1,000,000 tokens a day". */
export function limitText({ usd, tokens, period }: Pick<Budget, 'usd' | 'tokens' | 'period'>): string {
  const limits = [usd !== null && dollars(usd), tokens !== null && `${tokens.toLocaleString('en')} tokens`];
  return `${limits.filter(Boolean).join(' or ')} a ${period}`;
}

export function resetText(resetsAt: number): string {
  return `${dayText(resetsAt)} at 00:00 UTC`;
}

/** Why a lane shows no usage left. */
export function noQuotaText(fuel: Fuel): string {
  return fuel === 'hub' ? "Billed to the hub's key" : 'Not reported';
}

/** What a budget's period has used so far, in the units that it limits. */
export function spentText({ usd, tokens, spent, assumedUsd }: Budget): string {
  const cost = spent.costUsd === null ? 'cost not reported' : costText(spent);
  const amounts = [
    usd !== null && cost,
    assumedUsd > 0 && `${dollars(assumedUsd)} assumed`,
    tokens !== null && `${tokensOf(spent).toLocaleString('en')} tokens`,
  ];
  return amounts.filter(Boolean).join(', ');
}
