import type {
  SDKAPIRetryMessage,
  SDKAssistantMessage,
  SDKMessage,
  SDKPartialAssistantMessage,
  SDKRateLimitInfo,
  SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { StepEvent } from '../../protocol/events.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import type { Place } from '../call.ts';
import type { End, HarnessEvent } from '../driver.ts';
import { failed, limitReached, loginFailed } from '../ending.ts';
import { amountOf, type Fields, fieldsOf, type Loose, listOf, textOf } from '../fields.ts';
import { causeOf, errorsOf, isLoginError, LABEL, quotasOf, retryReason } from './ending.ts';
import { toolCallOf } from './tool-call.ts';

type SystemSubtype = Extract<SDKMessage, { type: 'system' }>['subtype'];

/** Known, and of no use to a viewer. */
const QUIET: ReadonlySet<unknown> = new Set<SDKMessage['type'] | SystemSubtype | 'keep_alive' | 'command_lifecycle'>([
  'keep_alive',
  'command_lifecycle',
  'tool_progress',
  'tool_use_summary',
  'auth_status',
  'init',
  'thinking_tokens',
  'session_state_changed',
  'permission_denied',
  'background_tasks_changed',
  'task_started',
  'task_progress',
  'task_updated',
  'task_notification',
]);

const JOURNAL_CHARS = 65_536;

/** Turns a session's messages into events. It does no I/O, and no message makes it throw. */
export class Translator {
  readonly #place: Place;
  readonly #loginMend: string;
  readonly #running = new Map<string, StepEvent>();
  readonly #denied = new Set<string>();
  #streamedMessage: unknown;
  #spoken = false;
  /** Text has streamed of a message that has not ended. */
  #unfinished = false;
  #newBlock = false;
  #refusals = 0;
  #error: unknown;
  /** Told only when it changes, so it outlives a turn. */
  #limit: Loose<SDKRateLimitInfo> = {};

  constructor(place: Place, loginMend: string) {
    this.#place = place;
    this.#loginMend = loginMend;
  }

  /** An `end` for anything but a result means that going on is futile, though Claude Code would. */
  translate(line: string, message: Fields | undefined): HarnessEvent[] {
    return (message && this.#known(message)) ?? [{ type: 'unknown', line: clip(line, JOURNAL_CHARS) }];
  }

  deny(id: string): void {
    this.#denied.add(id);
  }

  /** Settles the steps that have had no result, and makes ready for the next turn. */
  endTurn(): HarnessEvent[] {
    this.#spoken = false;
    this.#unfinished = false;
    this.#refusals = 0;
    this.#error = undefined;
    return [...this.#running.keys()].flatMap((id) => this.#settle(id, 'failed'));
  }

  #known(message: Fields): HarnessEvent[] | undefined {
    switch (message.type) {
      case 'stream_event':
        return this.#streamed(message);
      case 'assistant':
        return this.#assistant(message);
      case 'user':
        return listOf(fieldsOf(message.message).content).flatMap(({ tool_use_id, is_error, content }) =>
          this.#settle(textOf(tool_use_id), is_error ? 'failed' : 'done', outputOf(content)),
        );
      case 'system':
        return this.#system(message);
      case 'rate_limit_event': {
        this.#limit = fieldsOf(message.rate_limit_info);
        const quotas = quotasOf(this.#limit);
        return quotas.length > 0 ? [{ type: 'quota', quotas }] : [];
      }
      case 'result':
        return [this.#result(message)];
      default:
        return QUIET.has(message.type) ? [] : undefined;
    }
  }

  #streamed(message: Loose<SDKPartialAssistantMessage>): HarnessEvent[] {
    if (message.parent_tool_use_id) return [];
    const event = fieldsOf(message.event);
    if (event.type === 'content_block_delta') {
      const said = this.#say(textOf(fieldsOf(event.delta).text));
      this.#unfinished ||= said.length > 0;
      return said;
    }
    if (event.type === 'content_block_start') this.#newBlock = true;
    if (event.type === 'message_delta') this.#unfinished = false;
    if (event.type !== 'message_start') return [];
    this.#streamedMessage = fieldsOf(event.message).id;
    return this.#again();
  }

  #again(): HarnessEvent[] {
    const broken = this.#unfinished;
    this.#unfinished = false;
    return broken ? [{ type: 'again' }] : [];
  }

  #say(text: string): HarnessEvent[] {
    if (!text) return [];
    const gap = this.#spoken && this.#newBlock ? '\n\n' : '';
    this.#spoken = true;
    this.#newBlock = false;
    return [{ type: 'text', text: gap + text }];
  }

  #assistant({ message, parent_tool_use_id, error }: Loose<SDKAssistantMessage>): HarnessEvent[] {
    const parent = clip(textOf(parent_tool_use_id), 200);
    if (!parent) this.#error = error;
    // With an error, the text is Claude Code's own, and the result repeats it.
    if (error) return [];
    this.#refusals = 0;
    const { id, content } = fieldsOf(message);
    return listOf(content).flatMap((block): HarnessEvent[] => {
      if (block.type === 'tool_use') return this.#begin(block, parent);
      // After a broken stream Claude Code asks again without streaming, and that text comes only here.
      if (block.type !== 'text' || parent || id === this.#streamedMessage) return [];
      this.#newBlock = true;
      return [...this.#again(), ...this.#say(textOf(block.text))];
    });
  }

  #begin(block: Fields, parent: string): HarnessEvent[] {
    const { id, tool, title, input } = toolCallOf(
      textOf(block.id),
      textOf(block.name),
      fieldsOf(block.input),
      this.#place,
    );
    const step: StepEvent = { type: 'step', id, tool, title, state: 'running', ...(parent && { parent }) };
    this.#running.set(id, step);
    return [{ ...step, input }];
  }

  #settle(id: string, state: 'done' | 'failed', output?: string): HarnessEvent[] {
    const step = this.#running.get(id);
    this.#running.delete(id);
    return step ? [{ ...step, state: this.#denied.delete(id) ? 'denied' : state, output }] : [];
  }

  #system(message: Fields): HarnessEvent[] | undefined {
    switch (message.subtype as SystemSubtype | 'model_fallback') {
      case 'api_retry':
        return [this.#retry(message)];
      case 'status':
        return message.status === 'compacting'
          ? [{ type: 'wait', reason: 'Summarising the conversation so far.' }]
          : [];
      case 'compact_boundary':
        return [{ type: 'notice', text: 'Claude Code summarised the earlier conversation to make room.' }];
      case 'informational':
        return message.level === 'warning' ? noticeOf(message) : undefined;
      case 'model_fallback':
      case 'model_refusal_fallback':
        return noticeOf(message);
      default:
        return QUIET.has(message.subtype) ? [] : undefined;
    }
  }

  #retry(retry: Loose<SDKAPIRetryMessage>): HarnessEvent {
    if (retry.usage_limit) return limitReached(LABEL, amountOf(fieldsOf(retry.usage_limit).resets_at) * 1000);
    // Claude Code retries a refused login for minutes. One retry is of use: it comes with a refreshed token.
    if (isLoginError(retry.error) && ++this.#refusals > 1)
      return loginFailed(LABEL, amountOf(retry.error_status), this.#loginMend);
    return { type: 'wait', reason: retryReason(retry) };
  }

  #result(result: Loose<SDKResultMessage>): End {
    // A failed turn can have the subtype "success"; only is_error tells.
    if (result.subtype === 'success' && !result.is_error) return { type: 'end', status: 'done' };
    if (isLoginError(this.#error)) return loginFailed(LABEL, amountOf(result.api_error_status), this.#loginMend);
    if (this.#limit.status === 'rejected' && amountOf(result.api_error_status) === 429) {
      return limitReached(LABEL, amountOf(this.#limit.resetsAt) * 1000);
    }
    const reason = textOf(result.result) || errorsOf(result) || 'Claude Code failed, and gave no reason.';
    return failed(reason, causeOf(this.#error));
  }
}

function noticeOf({ content }: Fields): HarnessEvent[] | undefined {
  return textOf(content) ? [{ type: 'notice', text: clip(textOf(content), LIMITS.reasonChars) }] : undefined;
}

function outputOf(content: unknown): string {
  const blocks = listOf(content).map((block) => textOf(block.text) || `[${textOf(block.type)}]`);
  return clip(textOf(content) || blocks.join('\n'), JOURNAL_CHARS);
}
