/** Follows `next` to the end of a list. */
export async function allPages<Cursor, Item>(
  page: (cursor: Cursor | undefined) => Promise<[items: Item[], next: Cursor | null]>,
): Promise<Item[]> {
  const all: Item[] = [];
  let cursor: Cursor | undefined;
  do {
    const [items, next] = await page(cursor);
    all.push(...items);
    cursor = next ?? undefined;
  } while (cursor !== undefined);
  return all;
}
