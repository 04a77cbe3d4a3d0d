import { clip } from '../../protocol/text.ts';
import { childKey, titleOf } from '../stores/items.ts';
import type { Facts, Log } from '../stores/log.ts';
import type { Found } from '../stores/scan.ts';

const HEAD_BYTES = 1024 * 1024;
const TAIL_BYTES = 1024 * 1024;
const FOLDER_CHARS = 1_024;

/** Keeps what `facts` has already. */
export function addFacts(facts: Facts, more: Facts | undefined): void {
  for (const name of ['name', 'summary', 'folder', 'parent'] as const) facts[name] ||= more?.[name];
}

export const titleOrNull = (text: string | undefined) => titleOf(text ?? '') || null;

/** A session's row in the list, from its two ends alone. */
export function describe(log: Log, { harness, id, name, changedAt }: Found) {
  const facts: Facts = { name };
  addFacts(facts, log.facts());
  let [opening, fallback, read] = ['', '', 0];
  let [startedAt, updatedAt]: (number | null)[] = [null, null];
  for (const entry of log.forth(0)) {
    addFacts(facts, { folder: entry.facts?.folder, parent: entry.facts?.parent });
    for (const item of entry.items) {
      startedAt ??= item.at;
      if (item.type === 'user') opening ||= item.text;
      else if (item.type !== 'result') fallback ||= item.type === 'call' ? item.title : item.text;
    }
    read += entry.bytes;
    if (opening || read > HEAD_BYTES) break;
  }
  const empty = !opening && !fallback && read <= HEAD_BYTES;
  read = 0;
  for (const entry of log.back(log.end())) {
    addFacts(facts, entry.facts);
    updatedAt = entry.items.at(-1)?.at ?? null;
    read += entry.bytes;
    if (updatedAt || read > TAIL_BYTES) break;
  }
  updatedAt ??= Math.floor(changedAt);
  return {
    name: titleOrNull(facts.name),
    summary: titleOrNull(facts.summary),
    opening: titleOrNull(opening || fallback),
    folder: clip(facts.folder ?? '', FOLDER_CHARS) || null,
    parent: facts.parent === id ? null : childKey(harness, facts.parent),
    startedAt: startedAt ?? updatedAt,
    updatedAt: empty ? null : updatedAt,
  };
}
