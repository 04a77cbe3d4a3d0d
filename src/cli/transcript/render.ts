import type { TranscriptItem } from '../../protocol/dashboard.ts';
import { visible } from '../../protocol/text.ts';
import { localTime } from '../local-time.ts';

const REMEMBERED_CALLS = 1_000;

/** Turns one turn's items into text for a terminal, one at a time. */
export function createRenderer(turn: string): (item: TranscriptItem) => string {
  const inputs = new Map<string, string | undefined>();
  let startedAt: number | undefined;
  let lastCall: string | undefined;
  let inText = false;
  let midLine = false;

  function call({ id, tool, input, result }: Extract<TranscriptItem, { type: 'call' }>): string {
    const heading = lastCall === id ? '' : `\n● ${tool}${inputs.has(id) ? ' (continued)' : ''}\n`;
    const news = input && input !== inputs.get(id) ? field('input', input) : '';
    inputs.set(id, input ?? inputs.get(id));
    if (result !== undefined) inputs.set(id, undefined);
    for (const oldest of inputs.keys()) if (inputs.size <= REMEMBERED_CALLS || !inputs.delete(oldest)) break;
    lastCall = id;
    return heading + news + (result === undefined ? '' : field('result', result || '(nothing)'));
  }

  function block(item: Exclude<TranscriptItem, { type: 'text' }>): string {
    if (item.type === 'call') return call(item);
    if (item.type === 'step') {
      const { id, tool, title, state, at } = item;
      const heading = inputs.has(id) ? '' : call({ at, type: 'call', id, tool, input: title });
      if (state !== 'failed' && state !== 'denied') return heading;
      return heading + call({ at, type: 'call', id, tool }) + field('state', state);
    }
    lastCall = undefined;
    switch (item.type) {
      case 'prompt': {
        const quoted = item.text.trim().replace(/^/gm, '> ');
        return `${turn}  @${item.agent} for ${item.requester}  ${localTime(item.at)}\n\n${quoted}\n`;
      }
      case 'notice':
        return `\n! ${item.text}\n`;
      case 'ask':
        return `\n? ${item.kind === 'approval' ? 'Approval' : 'Question'}: ${item.text.replaceAll('\n', '\n  ')}\n`;
      case 'answered':
        return `\n? The request ${item.outcome === 'expired' ? 'expired' : `was ${item.outcome}`}.\n`;
      case 'end': {
        const { at, status, usage, reason } = item;
        const tokens = usage ? `, ${usage.inputTokens} tokens in, ${usage.outputTokens} out` : '';
        return `\n■ ${status} after ${duration(at - (startedAt ?? at))}${tokens}${reason ? `: ${reason}` : ''}\n`;
      }
    }
  }

  return (item) => {
    startedAt ??= item.at;
    if (item.type === 'text') {
      const text = inText ? item.text : `\n${item.text.replace(/^\n+/, '')}`;
      [inText, midLine, lastCall] = [true, !text.endsWith('\n'), undefined];
      return visible(text);
    }
    const text = block(item);
    if (!text) return '';
    const close = midLine ? '\n' : '';
    inText = midLine = false;
    return close + visible(text);
  };
}

function field(name: string, text: string): string {
  return `  ${name.padEnd(8)}${text.trimEnd().replace(/\r?\n/g, `\n${' '.repeat(10)}`)}\n`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, ms / 1000);
  return seconds < 60 ? `${seconds.toFixed(1)}s` : `${Math.floor(seconds / 60)}m ${Math.floor(seconds % 60)}s`;
}
