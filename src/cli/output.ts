import { visible } from '../protocol/text.ts';

/** Prints a command's result: `value` as one line of JSON, or `text` for a person. */
export function report(options: { json?: true }, value: unknown, text: string): void {
  if (options.json) printJson(value);
  else process.stdout.write(`${visible(text)}\n`);
}

export function printJson(value: unknown): void {
  // `visible` writes JSON's own escapes, so the value is unchanged.
  process.stdout.write(`${visible(JSON.stringify(value))}\n`);
}

/** Prints what is not part of the result: hints, progress and warnings. */
export function printNote(text: string): void {
  process.stderr.write(`${visible(text)}\n`);
}

export function printError(message: string): void {
  printNote(`gangway: ${oneLine(message)}`);
}

export function oneLine(text: string): string {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => visible(oneLine(cell))));
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}
