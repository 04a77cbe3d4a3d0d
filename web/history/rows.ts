import type { HistoryItem } from '../../src/protocol/history.ts';

export type Said = Extract<HistoryItem, { text: string }>;

/** A call or its result may lie outside of what was read. */
export interface Call {
  id: string;
  call?: Extract<HistoryItem, { type: 'call' }>;
  result?: Extract<HistoryItem, { type: 'result' }>;
}

export type Row = Said | { type: 'calls'; id: string; calls: Call[] };

/** Puts each result with its call, and calls that follow one another in one row. */
export function rowsOf(items: HistoryItem[]): Row[] {
  const rows: Row[] = [];
  const calls = new Map<string, Call>();
  for (const item of items) {
    if (item.type !== 'call' && item.type !== 'result') {
      if (item.text.trim()) rows.push(item);
      continue;
    }
    const made = calls.get(item.call);
    if (made && item.type === 'result') {
      made.result = item;
      continue;
    }
    const call: Call = item.type === 'call' ? { id: item.id, call: item } : { id: item.id, result: item };
    calls.set(item.call, call);
    const last = rows.at(-1);
    if (last?.type === 'calls') last.calls.push(call);
    else rows.push({ type: 'calls', id: item.id, calls: [call] });
  }
  return rows;
}
