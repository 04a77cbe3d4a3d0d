import { InvalidArgumentError } from 'commander';

/** Of a file's version, or a decision's revision. */
export function parseVersion(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, as the history shows it.');
}

export function timeText(at: number): string {
  // With options, each call would build a formatter anew.
  return new Date(at).toLocaleString('sv').slice(0, 16);
}
