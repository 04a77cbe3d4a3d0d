import type { ToolCall } from '../../policy/tool-call.ts';
import { piecesOf } from '../attachments.ts';
import type { Place } from '../call.ts';
import type { End, Prompt, Rights, Verdict } from '../driver.ts';
import { type Fields, fieldsOf, listOf, textOf } from '../fields.ts';
import { ProcessSession, type Started } from '../process-session.ts';
import { questionOf } from '../question.ts';
import type { Rpc } from '../rpc.ts';
import type { Turn } from '../turn.ts';
import { type Api, ApiError } from './api.ts';
import { endOf } from './ending.ts';
import { misleadingPath, toolCallOf } from './tool-call.ts';
import { Translator } from './translate.ts';

export interface Opened extends Started, Pick<Rights, 'localTools'> {
  api: Api;
  /** To our plugin, which the person's own server lacks. */
  rpc?: Rpc;
  place: Place;
  /** Sent with each prompt. */
  settings: object;
  /** What the model is told when it calls one of these tools. */
  off: Map<string, string>;
  loginMend: string;
}

const HALT_TIMEOUT_MS = 10_000;
const NO_TURN: Verdict = { allow: false, message: 'No turn is running.' };

export class OpenCodeSession extends ProcessSession<Opened> {
  #translator: Translator | undefined;
  #answered: Promise<unknown> = Promise.resolve();
  /** The permission requests that are not yet decided, or allowed and not yet answered. */
  readonly #deciding = new Set<Promise<unknown>>();

  constructor(opened: Opened) {
    super(opened);
    opened.api.listener = (event, line) => {
      this.#translator?.read(event, line);
      const request = fieldsOf(event?.properties);
      if (!this.#translator?.owns(request.sessionID)) return;
      if (event?.type === 'permission.asked') this.#answerPermission(request).catch(() => this.close());
      if (event?.type === 'question.asked') void this.#answerQuestions(request);
    };
    if (!opened.rpc) return;
    opened.rpc.listener = {
      notified: (_method, _params, line) => this.turn?.unknown(line),
      stray: (line) => this.turn?.unknown(line),
      asked: (method, params) => {
        if (method === 'permit') return this.#judge(params.sessionID, params.callID, params);
        if (method === 'throttled' && this.#translator) this.#translator.throttled = textOf(params.body);
        return method === 'throttled' || method === 'loaded' ? Promise.resolve({}) : undefined;
      },
    };
  }

  protected async send(turn: Turn, prompt: Prompt): Promise<void> {
    const { api, settings, loginMend } = this.started;
    const { pieces, notices } = await piecesOf(prompt, ['image', 'pdf']);
    if (turn.phase === 'ended') return;
    turn.phase = 'sent';
    for (const text of notices) turn.push({ type: 'notice', text });
    const parts = pieces.map((piece) =>
      piece.type === 'text'
        ? piece
        : { type: 'file', mime: piece.mediaType, url: `data:${piece.mediaType};base64,${piece.data}` },
    );
    const translator = new Translator(this.id, turn, (end) => this.interrupt(turn, end));
    this.#translator = translator;
    // After an error it says "idle" too early to take another prompt. This answer comes only when it can.
    const answer = api.call(`POST /session/${this.id}/message`, { ...settings, parts }, 0);
    this.#answered = answer;
    const { info } = await answer.catch(async (error) => {
      // With the connection gone, so is the process, and the turn ends with it.
      if (!(error instanceof ApiError)) await this.close();
      throw error;
    });
    await translator.idle;
    if (!this.closing) this.end(turn, turn.verdict ?? endOf(fieldsOf(info), loginMend));
  }

  protected async halt(): Promise<void> {
    const { turn } = this;
    const timer = setTimeout(() => turn?.phase !== 'ended' && this.close(), HALT_TIMEOUT_MS).unref();
    // Until it is busy, there is nothing to abort.
    await Promise.race([this.#translator?.busy, this.#answered]);
    await this.started.api.call(`POST /session/${this.id}/abort`);
    if (turn?.phase === 'ended') clearTimeout(timer);
  }

  protected override end(turn: Turn, end: End): void {
    if (turn.phase !== 'ended')
      turn.end({ ...end, usage: turn.phase === 'started' ? this.#translator?.usage() : undefined });
  }

  /** `exact` has the tool and arguments as they are about to run. */
  async #judge(session: unknown, callID: unknown, exact?: Fields): Promise<Verdict> {
    const { turn } = this;
    const seen = await this.#translator?.call(session, callID);
    if (!seen || !turn || turn !== this.turn) return NO_TURN;
    // A call that leaves the folder asks twice.
    if (!exact && seen.allowed) return { allow: true };
    seen.judged = true;
    const [tool, input] = exact ? [textOf(exact.tool), fieldsOf(exact.args)] : [seen.tool, seen.input];
    // It only tells the model what was wrong with another call.
    if (tool === 'invalid') return { allow: true };

    const call = toolCallOf(seen.id, tool, input, this.started.place);
    const refuse = (message: string): Verdict => {
      turn.begin(call, seen.parent);
      turn.deny(call.id);
      return { allow: false, message };
    };
    const refusal = this.started.off.get(tool) ?? misleadingPath(tool, input);
    if (refusal) return refuse(refusal);
    const verdict = await this.permit(call, seen.parent);
    if (verdict.allow && !this.#has(call)) return refuse(`${call.tool} is not among this agent's tools.`);
    seen.allowed = verdict.allow;
    return verdict;
  }

  /** Every tool stays on offer, since OpenCode's free models are reported to refuse a shorter list. */
  #has({ tool, action }: ToolCall): boolean {
    const { localTools } = this.started;
    if (localTools === 'all' || action.kind === 'mcp' || (action.kind === 'internal' && tool !== 'Agent')) return true;
    return localTools !== 'none' && localTools.includes(tool);
  }

  async #answerPermission({ id, sessionID, tool, permission }: Fields): Promise<void> {
    const reply = (body: object) =>
      // The request is gone when the turn has been stopped, or another has been refused.
      this.started.api.call(`POST /permission/${encodeURIComponent(textOf(id))}/reply`, body).catch((error) => {
        if (!(error instanceof ApiError)) throw error;
      });
    // Only the owner's managed config can make our own server ask, and the plugin has put the call to the policy.
    const judged: Promise<Verdict> = this.started.rpc
      ? Promise.resolve({ allow: true })
      : this.#judge(sessionID, fieldsOf(tool).callID);
    const deciding = judged.then(async ({ allow }) => {
      if (!allow) return;
      // Its second request must not be open when another call is refused.
      const twice = permission === 'external_directory' && !this.started.rpc;
      const call = twice ? await this.#translator?.call(sessionID, fieldsOf(tool).callID) : undefined;
      const ended = call && new Promise<void>((resolve) => (call.ended = resolve));
      await reply({ reply: 'once' });
      await Promise.race([ended, this.#translator?.idle]);
    });
    this.#deciding.add(deciding);
    await deciding.finally(() => this.#deciding.delete(deciding));
    const verdict = await judged;
    if (verdict.allow) return;
    // A refusal takes the session's other open requests with it, so they go first.
    while (this.#deciding.size > 0) await Promise.all(this.#deciding);
    await reply({ reply: 'reject', message: verdict.message });
  }

  async #answerQuestions({ id, sessionID, tool, questions }: Fields): Promise<void> {
    const { turn, started } = this;
    const allowed = started.rpc || (await this.#judge(sessionID, fieldsOf(tool).callID)).allow;
    const answers: string[][] = [];
    let heard = allowed;
    for (const asked of listOf(questions)) {
      const answer = heard && turn ? await started.host.ask(questionOf(asked), turn.over) : undefined;
      heard = answer !== undefined;
      // A refusal would end the turn. It tells the model of an empty answer that none came.
      answers.push(answer === undefined ? [] : [answer]);
    }
    const route = `POST /question/${encodeURIComponent(textOf(id))}/reply`;
    await started.api.call(route, { answers }).catch(async () => turn?.over.aborted || this.close());
  }
}
