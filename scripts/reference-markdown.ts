export const GENERATED = '<!-- Written by `npm run docs`. Change the code, not this file. -->';

export const code = (text: string): string => `\`${text}\``;

/** Outside code, Markdown would take `<NAME>` for a tag and hide it. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|</g, (part) => (part === '<' ? '&lt;' : part)).replace(/\s*\n\s*/g, ' ');
}

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => prose(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}
