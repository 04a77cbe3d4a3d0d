import { isDeepStrictEqual } from 'node:util';
import type { Usage } from '../../protocol/events.ts';
import type { Quota } from '../../protocol/lanes.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import type { End } from '../driver.ts';
import { amountOf, type Fields, fieldsOf, listOf, textOf } from '../fields.ts';
import type { Turn } from '../turn.ts';
import { endOf, quotasOf, retryReason } from './ending.ts';
import { asWaitedFor } from './questions.ts';
import { outputOf } from './tool-call.ts';

/** Known, and of no use to a viewer. */
const QUIET =
  /^(thread\/|serverRequest\/|mcpServer\/|account\/|remoteControl\/|turn\/(started|diff|plan)|item\/(reasoning|plan|commandExecution|fileChange|mcpToolCall)\/)/;
const QUIET_ITEMS: unknown[] = ['userMessage', 'reasoning', 'plan', 'sleep', 'contextCompaction'];
const CALL_ITEMS: unknown[] = ['commandExecution', 'fileChange', 'mcpToolCall'];

/** What the session must act on. */
export type Cue =
  { type: 'completed' | 'hopeless'; end: End } | { type: 'questions'; id: unknown; questions: Fields[] };

/** Codex's notifications, as one turn's events. */
export class Translator {
  readonly usage: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, costUsd: null };
  /** Calls that have not asked yet. Their requests say too little by themselves. */
  readonly #announced = new Map<unknown, Fields>();
  #quotas: Quota[] = [];
  #block = 0;
  /** The message that is being written has had text. */
  #speaking = false;

  constructor(
    private readonly turn: Turn,
    private readonly loginMend: string,
    /** The thread's tokens so far, so that an earlier turn's last call is not billed again. */
    private total?: unknown,
  ) {}

  read(method: string, params: Fields, line: string): Cue | undefined {
    switch (method) {
      case 'item/agentMessage/delta':
        this.#speaking = true;
        this.turn.say(textOf(params.delta), this.#block);
        return undefined;
      case 'item/started':
        return void this.#started(fieldsOf(params.item), line);
      case 'item/completed':
        return this.#completed(fieldsOf(params.item));
      case 'thread/tokenUsage/updated':
        return void this.#count(fieldsOf(params.tokenUsage));
      case 'account/rateLimits/updated':
        return void this.#limits(quotasOf(fieldsOf(params.rateLimits)));
      case 'model/rerouted': {
        const text = `Codex answers with ${textOf(params.toModel)} in place of ${textOf(params.fromModel)}.`;
        return void this.turn.push({ type: 'notice', text: clip(text, LIMITS.reasonChars) });
      }
      case 'error':
        return params.willRetry ? this.#retrying(fieldsOf(params.error)) : undefined;
      case 'turn/completed': {
        const { status, error } = fieldsOf(params.turn);
        const end: End = status === 'completed' ? { type: 'end', status: 'done' } : this.#endOf(fieldsOf(error));
        return { type: 'completed', end };
      }
      default:
        if (!QUIET.test(method)) this.turn.unknown(line);
        return undefined;
    }
  }

  /** The first announced call that has these fields. Each is given once. */
  claim(wanted: Fields): Fields | undefined {
    const item = [...this.#announced.values()].find((item) =>
      Object.entries(wanted).every(([key, value]) => isDeepStrictEqual(item[key] ?? {}, value ?? {})),
    );
    this.#announced.delete(item?.id);
    return item;
  }

  #started(item: Fields, line: string): void {
    if (CALL_ITEMS.includes(item.type)) this.#announced.set(item.id, item);
    else if (item.type !== 'agentMessage' && !QUIET_ITEMS.includes(item.type)) this.turn.unknown(line);
  }

  #completed(item: Fields): Cue | undefined {
    if (item.type !== 'agentMessage') {
      this.#announced.delete(item.id);
      this.turn.settle(textOf(item.id), item.status === 'completed' ? 'done' : 'failed', outputOf(item));
      return undefined;
    }
    const questions = listOf(item.questions).map(asWaitedFor);
    if (questions.length > 0) return { type: 'questions', id: item.id, questions };
    // A message that is sent by a tool comes whole, also in the middle of another.
    if (item.delivery === 'async') this.turn.say(textOf(item.text), item.id);
    else {
      if (!this.#speaking) this.turn.say(textOf(item.text), this.#block);
      this.#speaking = false;
      this.#block++;
    }
    return undefined;
  }

  /** The last call is told again with each change of a rate limit. */
  #count({ total, last }: Fields): void {
    const { totalTokens } = fieldsOf(total);
    if (totalTokens === this.total) return;
    this.total = totalTokens;
    const { inputTokens, cachedInputTokens, outputTokens } = fieldsOf(last);
    this.usage.inputTokens += Math.round(amountOf(inputTokens));
    this.usage.cachedTokens += Math.round(amountOf(cachedInputTokens));
    this.usage.outputTokens += Math.round(amountOf(outputTokens));
  }

  #limits(quotas: Quota[]): void {
    if (quotas.length === 0) return;
    this.#quotas = quotas;
    this.turn.push({ type: 'quota', quotas });
  }

  #retrying(error: Fields): Cue | undefined {
    const end = this.#endOf(error);
    if (end.cause) return { type: 'hopeless', end };
    if (this.#speaking) this.turn.push({ type: 'again' });
    this.#speaking = false;
    this.turn.push({ type: 'wait', reason: retryReason(error) });
    return undefined;
  }

  #endOf(error: Fields): End {
    return endOf(error, this.#quotas, this.loginMend);
  }
}
