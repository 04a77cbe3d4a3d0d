import { sizeText } from './text.ts';
import type { Transfer } from './transfers.ts';

/** How far an open transfer has come, and why it stands still if it does. */
export function progressText({ state, reason, size, bytes, rate }: Transfer): string {
  const amount = size ? `${Math.floor((100 * bytes) / size)}%, ${sizeText(bytes)} of ${sizeText(size)}` : '';
  if (state === 'checking') return 'Comparing checksums';
  if (state === 'sending') return [amount, rate && `${sizeText(rate)}/s`].filter(Boolean).join(', ');
  return [bytes > 0 && amount, reason].filter(Boolean).join('. ');
}
