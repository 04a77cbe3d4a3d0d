import { type Fields, listOf, textOf } from '../../harness/fields.ts';
import type { HistoryHarness, HistoryItem } from '../../protocol/history.ts';
import { clip } from '../../protocol/text.ts';
import { isSessionId, keyOf } from './log.ts';

const WORDS_CHARS = 50_000;
const TOOL_CHARS = 8_000;
const TITLE_CHARS = 200;
const LATEST_TIME = Date.UTC(2200, 0);
/** The fields of tools' inputs that say most about a call, best first. */
const SUBJECTS = 'file_path filePath notebook_path pattern url query description path skill message prompt'.split(' ');

export type Stamp = Pick<HistoryItem, 'id' | 'at'>;

export function timeOf(value: unknown): number | null {
  const time = typeof value === 'number' ? Math.floor(value) : Date.parse(textOf(value));
  return time > 0 && time < LATEST_TIME ? time : null;
}

export function titleOf(text: string): string {
  return clip(clip(text.trim(), 4 * TITLE_CHARS).replace(/\s+/g, ' '), TITLE_CHARS);
}

export function said(stamp: Stamp, type: 'user' | 'assistant' | 'notice', text: string): HistoryItem[] {
  const trimmed = text.trim();
  return trimmed ? [{ ...stamp, type, text: clip(trimmed, WORDS_CHARS) }] : [];
}

/** `input` is the tool's arguments, or its free text. */
export function called(stamp: Stamp, call: unknown, tool: unknown, input: Fields | string): HistoryItem {
  const text = typeof input === 'string' ? input : commandOf(input);
  const subject = text || SUBJECTS.map((name) => textOf((input as Fields)[name])).find(Boolean) || '';
  return {
    ...stamp,
    type: 'call',
    call: clip(textOf(call), TITLE_CHARS),
    tool: clip(textOf(tool), TITLE_CHARS),
    title: titleOf(/^\*\*\* \w+ File: (.+)/m.exec(subject)?.[1] ?? subject),
    input: clip(text || JSON.stringify(input, null, 2), TOOL_CHARS),
  };
}

function commandOf({ command, cmd }: Fields): string {
  return Array.isArray(command) ? command.map(textOf).join(' ') : textOf(command ?? cmd);
}

export function answered(
  stamp: Stamp,
  call: unknown,
  output: string,
  failed: boolean,
  child: string | null,
): HistoryItem {
  return {
    ...stamp,
    type: 'result',
    call: clip(textOf(call), TITLE_CHARS),
    output: clip(output, TOOL_CHARS),
    failed,
    child,
  };
}

export function childKey(harness: HistoryHarness, id: unknown): string | null {
  return isSessionId(textOf(id)) ? keyOf(harness, textOf(id)) : null;
}

/** The text of a string or of a list of blocks. */
export function contentText(content: unknown): string {
  const blocks = listOf(content).map(({ type, text }) => (textOf(type).endsWith('image') ? '[Image]' : textOf(text)));
  return textOf(content) || blocks.filter(Boolean).join('\n');
}

/** What a search looks at in an item. A title that is cut short stands for a longer command. */
export function wordsOf(item: HistoryItem): string {
  if (item.type === 'call') return item.title.endsWith('…') ? item.input : item.title;
  return item.type === 'user' || item.type === 'assistant' ? item.text : '';
}
