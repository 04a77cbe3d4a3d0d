import type { Transfer } from './transfers.ts';

const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

export function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(power > 1 ? 1 : 0))} ${UNITS[power]}`;
}

/** How far an open transfer has come, and why it stands still if it does. */
export function progressText({ state, reason, size, bytes, rate }: Transfer): string {
  const amount = size ? `${Math.floor((100 * bytes) / size)}%, ${sizeText(bytes)} of ${sizeText(size)}` : '';
  if (state === 'checking') return 'Comparing checksums';
  if (state === 'sending') return [amount, rate && `${sizeText(rate)}/s`].filter(Boolean).join(', ');
  return [bytes > 0 && amount, reason].filter(Boolean).join('. ');
}
