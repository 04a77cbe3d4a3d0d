import { type Fields, fieldsOf, listOf, parseFields, textOf } from '../../harness/fields.ts';
import type { HistoryItem } from '../../protocol/history.ts';
import { sideText } from './files.ts';
import { answered, called, childKey, contentText, type Stamp, said } from './items.ts';
import type { Format } from './jsonl.ts';
import type { Facts } from './log.ts';

const META_BYTES = 65_536;
/** What Claude Code puts before or after a person's words. */
const CONTEXT_TAGS = ['system-reminder', 'ide_opened_file', 'ide_selection', 'local-command-caveat'];
const COMMAND_OUTPUT = /^<(local-command-std(out|err)|bash-std(out|err)|user-prompt-submit-hook)>/;

export const claudeCode: Format = {
  folders: /^[^/]+(\/[\w-]+(\/subagents(\/[^/]+){0,2})?)?$/,
  idAt(path) {
    const [, session, agent] = /^[^/]+\/([\w-]+)(?:\/subagents\/(?:.+\/)?agent-([\w-]+))?\.jsonl$/.exec(path) ?? [];
    return agent ? `${session}.${agent}` : session;
  },
  wordless: /"content":\[\{("tool_use_id":"[^"]*",)?"type":"tool_result"|^\{"type":"(api-request|file-history)/,
  facts({ id, path }) {
    const [parent, agent] = id.split('.');
    if (!agent) return {};
    const meta = parseFields(sideText(path.replace(/\.jsonl$/, '.meta.json'), META_BYTES));
    return { parent, summary: textOf(meta?.description) };
  },
  reader(id) {
    // Older versions keep a sub-agent's file beside its session's, and still older ones its rows among the session's.
    const beside = id.startsWith('agent-');
    const [session = id, agent] = id.split('.');
    return (row, stamp) => {
      if (row.isSidechain === true && !agent && !beside) return { items: [] };
      const facts: Facts = { folder: textOf(row.cwd) };
      if (beside) facts.parent = textOf(row.sessionId);
      if (row.type === 'custom-title') facts.name = textOf(row.customTitle);
      if (row.type === 'ai-title' || row.type === 'summary') facts.summary = textOf(row.aiTitle ?? row.summary);
      return { items: itemsOf(row, session, stamp), facts };
    };
  },
};

function itemsOf(row: Fields, session: string, stamp: (nth: number) => Stamp): HistoryItem[] {
  const { type, attachment, message } = row;
  if (row.isMeta === true) return [];
  if (row.isCompactSummary === true) return said(stamp(0), 'notice', 'The conversation was compacted.');
  if (type === 'attachment') {
    // What a person types during a turn is kept only in this form.
    const { type: kind, prompt, isMeta } = fieldsOf(attachment);
    return kind === 'queued_command' && !isMeta ? typed(stamp(0), contentText(prompt)) : [];
  }
  if (type !== 'user' && type !== 'assistant') return [];
  const { content } = fieldsOf(message);
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content);
  return blocks.flatMap((block: Fields, nth) => {
    switch (block.type) {
      case 'text':
        if (type === 'user') return typed(stamp(nth), textOf(block.text));
        return said(stamp(nth), row.isApiErrorMessage === true ? 'notice' : type, textOf(block.text));
      case 'image':
        return said(stamp(nth), 'notice', 'An image was attached.');
      case 'tool_use':
        return called(stamp(nth), block.id, block.name, fieldsOf(block.input));
      case 'tool_result': {
        const { agentId, content: report } = fieldsOf(row.toolUseResult);
        const child = textOf(agentId) ? childKey('claude-code', `${session}.${agentId}`) : null;
        const output = (child && contentText(report)) || withoutContext(contentText(block.content));
        return answered(stamp(nth), block.tool_use_id, output, block.is_error === true, child);
      }
      default:
        return [];
    }
  });
}

/** A text in the user's name, which may be Claude Code's own. */
function typed(stamp: Stamp, whole: string): HistoryItem[] {
  const text = withoutContext(whole).trim();
  if (/^<command-(name|message)>/.test(text)) {
    return said(stamp, 'notice', `${inside(text, 'command-name')} ${inside(text, 'command-args')}`);
  }
  if (text.startsWith('<bash-input>')) return [called(stamp, stamp.id, 'Bash', inside(text, 'bash-input'))];
  if (text.startsWith('<task-notification>')) return said(stamp, 'notice', inside(text, 'summary'));
  if (text.startsWith('[Request interrupted by user')) return said(stamp, 'notice', 'Interrupted.');
  return COMMAND_OUTPUT.test(text) ? [] : said(stamp, 'user', text);
}

function inside(text: string, tag: string): string {
  return text.split(`<${tag}>`, 2)[1]?.split(`</${tag}>`, 1)[0] ?? '';
}

function withoutContext(whole: string): string {
  return CONTEXT_TAGS.reduce((text, tag) => {
    const [first, ...rest] = text.split(`<${tag}>`);
    const close = `</${tag}>`;
    const kept = rest.map((part) =>
      part.includes(close) ? part.slice(part.indexOf(close) + close.length) : `<${tag}>${part}`,
    );
    return first + kept.join('');
  }, whole);
}
