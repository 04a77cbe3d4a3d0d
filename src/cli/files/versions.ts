import { InvalidArgumentError } from 'commander';

/** Of a file's version, or a decision's revision. */
export function parseVersion(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, as the history shows it.');
}
