/** A reply's start as plain words: without the marks of headings, fences, tables, bold and code. */
export function previewOf(markdown: string): string {
  return markdown
    .replace(/```\w*|\*\*|`|(?<!\S)#{1,6} |\|[-:| ]{3,}/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
