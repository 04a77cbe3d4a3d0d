import { setTimeout as delay } from 'node:timers/promises';
import type { End, Prompt } from '../driver.ts';
import { failed } from '../ending.ts';
import { type Fields, fieldsOf, listOf } from '../fields.ts';
import { ProcessSession, type Started } from '../process-session.ts';
import { type Rpc, RpcError } from '../rpc.ts';
import type { Turn } from '../turn.ts';
import { endOf, endOfError, usageOf } from './ending.ts';
import type { Preset, Start } from './preset.ts';
import { blocksOf } from './prompt.ts';
import type { Scene } from './tool-call.ts';
import { Translator } from './translate.ts';

export interface Opened extends Started, Pick<Start, 'loginMend' | 'preamble' | 'explainDenial'> {
  rpc: Rpc;
  preset: Preset;
  scene: Scene;
  /** It takes images in a prompt. */
  images: boolean;
}

const PERMISSION = 'session/request_permission';
const CANCELLED = { outcome: { outcome: 'cancelled' } };
const CANCEL_TIMEOUT_MS = 5_000;

export class AcpSession extends ProcessSession<Opened> {
  #preamble: string | undefined;
  /** Set while a prompt has no answer. */
  #translator: Translator | undefined;
  #answered: Promise<unknown> = Promise.resolve();

  constructor(opened: Opened) {
    super(opened);
    this.#preamble = opened.preamble;
    opened.rpc.listener = {
      notified: (method, params, line) => this.#read(method, params, line),
      asked: (method, params) => (method === PERMISSION ? this.#decide(params) : this.#answerOwn(method, params)),
      stray: (line) => this.turn?.unknown(line),
    };
  }

  protected async send(turn: Turn, prompt: Prompt): Promise<void> {
    const { rpc, preset, scene, images, label } = this.started;
    // Updates do not name their prompt, so one whose reader has left must be over first.
    const [{ blocks, notices }] = await Promise.all([blocksOf(prompt, this.#preamble, images), this.#answered]);
    if (turn.phase === 'ended') return;
    turn.phase = 'started';
    for (const text of notices) turn.push({ type: 'notice', text });
    this.#translator = new Translator(turn, preset, scene);
    const answer = rpc.request('session/prompt', { sessionId: this.id, prompt: blocks }).finally(() => {
      this.#translator = undefined;
    });
    this.#answered = answer.catch(() => {});
    try {
      const result = await answer;
      if (result.stopReason !== 'cancelled') this.#preamble = undefined;
      this.end(turn, { ...(turn.verdict ?? endOf(label, result)), usage: usageOf(result) });
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      this.end(turn, turn.verdict ?? this.#endOfError(error.fields));
    }
  }

  protected async halt(): Promise<void> {
    const { turn } = this;
    this.started.rpc.notify('session/cancel', { sessionId: this.id });
    const late = delay(CANCEL_TIMEOUT_MS, true, { ref: false });
    if (!(await Promise.race([this.#answered.then(() => false), late]))) return;
    if (turn?.verdict) this.end(turn, turn.verdict);
    throw new Error('It did not stop.');
  }

  #endOfError(error: Fields): End {
    const { preset, label, loginMend } = this.started;
    return preset.readError?.(error, loginMend) ?? endOfError(label, error, loginMend);
  }

  #read(method: string, params: Fields, line: string): void {
    const { turn } = this;
    if (!turn || !this.#translator) return;
    if (method !== 'session/update' || params.sessionId !== this.id) {
      turn.unknown(line);
      return;
    }
    const unasked = this.#translator.read(fieldsOf(params.update), line);
    if (!unasked) return;
    const { label } = this.started;
    const what = `${label} ran ${unasked.tool} (${unasked.title}) without asking, so the turn was ended.`;
    this.end(turn, failed(`${what} Set ${label} to ask before each tool call, or use another harness.`));
    // One that does not ask may not heed a cancel either.
    void this.close();
  }

  #answerOwn(method: string, params: Fields): Promise<object> | undefined {
    const { preset, host } = this.started;
    return this.turn?.phase === 'started' ? preset.answer?.(method, params, this.turn, host) : undefined;
  }

  async #decide({ toolCall, options }: Fields): Promise<object> {
    const [turn, translator] = [this.turn, this.#translator];
    if (turn?.phase !== 'started' || !translator) return CANCELLED;
    const call = translator.asked(fieldsOf(toolCall));
    const verdict = await this.permit(call);
    translator.answered(call, verdict.allow);
    if (!verdict.allow) await this.started.explainDenial?.(verdict.message).catch(() => {});
    if (turn.over.aborted) return CANCELLED;
    // Never "always": the next call must ask again.
    const option = listOf(options).find(({ kind }) => kind === (verdict.allow ? 'allow_once' : 'reject_once'));
    return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
  }
}
