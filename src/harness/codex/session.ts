import { setTimeout as delay } from 'node:timers/promises';
import type { ToolCall } from '../../policy/tool-call.ts';
import { messageOf } from '../../protocol/failure.ts';
import { piecesOf } from '../attachments.ts';
import type { End, Prompt } from '../driver.ts';
import { failed } from '../ending.ts';
import { type Fields, fieldsOf, listOf, textOf } from '../fields.ts';
import { ProcessSession, type Started } from '../process-session.ts';
import { questionOf } from '../question.ts';
import type { Rpc } from '../rpc.ts';
import type { Turn } from '../turn.ts';
import { questionCall } from './questions.ts';
import { endCommands, startTurn, tell } from './requests.ts';
import type { Thread } from './thread.ts';
import { commandCall, mcpCall, patchCall, type Surroundings } from './tool-call.ts';
import { Translator } from './translate.ts';

export interface Launched extends Started, Thread {
  rpc: Rpc;
  place: Surroundings;
  loginMend: string;
}

/** One turn of ours. It takes another of Codex's when an answer comes after the model has finished. */
interface Run {
  turn: Turn;
  translator: Translator;
  /** For each question that Codex does not wait for, what it has still to be told. */
  answers: Promise<string>[];
  allowed: Set<string>;
}

const STOP_TIMEOUT_MS = 10_000;

export class CodexSession extends ProcessSession<Launched> {
  #run: Run | undefined;
  /** The id of Codex's turn, while one runs. */
  #running: unknown;
  #total: unknown;

  constructor(launched: Launched) {
    super(launched);
    launched.rpc.listener = {
      notified: (method, params, line) => this.#read(method, params, line),
      asked: (method, params) => this.#answer(method, params),
      stray: (line) => this.turn?.unknown(line),
    };
  }

  protected async send(turn: Turn, prompt: Prompt): Promise<void> {
    const { pieces, notices } = await piecesOf(prompt, ['image']);
    if (turn.phase === 'ended') return;
    for (const text of notices) turn.push({ type: 'notice', text });
    const translator = new Translator(turn, this.started.loginMend, this.#total);
    const run: Run = { turn, translator, answers: [], allowed: new Set() };
    this.#run = run;
    turn.phase = 'sent';
    await startTurn(this.started.rpc, this.started, pieces);
  }

  protected async halt(): Promise<void> {
    const run = this.#run;
    this.#interruptCodex();
    await delay(STOP_TIMEOUT_MS, undefined, { ref: false });
    if (run?.turn.phase === 'ended') return;
    if (run?.turn.verdict) this.end(run.turn, run.turn.verdict);
    throw new Error('Codex did not stop.');
  }

  /** Codex refuses until it has said that the turn has started, and again once it has completed. */
  #interruptCodex(): void {
    if (!this.#running) return;
    this.started.rpc.request('turn/interrupt', { threadId: this.id, turnId: this.#running }).catch(() => {});
  }

  #read(method: string, params: Fields, line: string): void {
    const run = this.#run;
    if (method === 'turn/started' || method === 'turn/completed') {
      const { id } = fieldsOf(params.turn);
      if (run?.turn.phase === 'sent' && id !== this.#running) run.turn.phase = 'started';
      this.#running = method === 'turn/started' ? id : undefined;
      if (!run || run.turn.over.aborted) this.#interruptCodex();
    }
    const cue = run?.turn.phase === 'started' ? run.translator.read(method, params, line) : undefined;
    if (method === 'thread/tokenUsage/updated') this.#total = fieldsOf(fieldsOf(params.tokenUsage).total).totalTokens;
    if (!run || !cue || this.closing) return;
    if (cue.type === 'questions') run.answers.push(this.#askAside(cue.id, cue.questions));
    else if (cue.type === 'hopeless') this.interrupt(run.turn, cue.end);
    else {
      this.#complete(run, cue.end).catch((error) => {
        this.end(run.turn, run.turn.verdict ?? failed(`Codex did not finish the turn: ${messageOf(error)}`));
        return this.close();
      });
    }
  }

  async #complete(run: Run, end: End): Promise<void> {
    const { turn } = run;
    const text = end.status === 'done' ? (await Promise.all(run.answers.splice(0))).join('\n\n').trim() : '';
    if (text && !turn.over.aborted) return startTurn(this.started.rpc, this.started, [{ type: 'text', text }]);
    // An interrupt leaves commands running. Otherwise, one that still runs was left in the background on purpose.
    if (turn.verdict) await endCommands(this.started.rpc, this.id);
    else if (end.status === 'done') for (const id of run.allowed) turn.settle(id, 'done');
    this.end(turn, { ...(turn.verdict ?? end), usage: run.translator.usage });
  }

  #answer(method: string, params: Fields): Promise<unknown> | undefined {
    const { place } = this.started;
    const translator = this.#run?.translator;
    const decision = (allowed: boolean) => ({ decision: allowed ? 'accept' : 'decline' });
    switch (method) {
      case 'item/commandExecution/requestApproval': {
        const { call, refusal } = commandCall(params, place);
        return this.#allows(call, refusal).then(decision);
      }
      case 'item/fileChange/requestApproval': {
        const item = translator?.claim({ type: 'fileChange', id: params.itemId });
        return this.#allows(item && patchCall(item, place)).then(decision);
      }
      case 'mcpServer/elicitation/request': {
        const { codex_approval_kind: kind, tool_name: tool, tool_params } = fieldsOf(params._meta);
        const wanted = { type: 'mcpToolCall', server: params.serverName, tool, arguments: tool_params };
        const item = kind === 'mcp_tool_call' ? translator?.claim(wanted) : undefined;
        const action = (allowed: boolean) => (allowed ? { action: 'accept', content: {} } : { action: 'decline' });
        return this.#allows(item && mcpCall(item)).then(action);
      }
      case 'item/permissions/requestApproval':
        // What is granted here would not ask again.
        return Promise.resolve({ permissions: {}, scope: 'turn' });
      case 'item/tool/requestUserInput':
        return this.#ask(params.itemId, listOf(params.questions)).then((answered) => ({
          answers: Object.fromEntries(answered.map(([{ id }, answer]) => [textOf(id), { answers: [answer] }])),
        }));
      default:
        return undefined;
    }
  }

  async #allows(call: ToolCall | undefined, refusal?: string): Promise<boolean> {
    const run = this.#run;
    if (!call || run?.turn.phase !== 'started') return false;
    if (refusal) {
      run.turn.begin(call);
      run.turn.deny(call.id);
    }
    const verdict = refusal ? { allow: false, message: refusal } : await this.permit(call);
    if (verdict.allow) run.allowed.add(call.id);
    else if (!run.turn.over.aborted) {
      // A refusal has no field for its reason.
      const text = `A ${call.tool} call of yours was denied. ${verdict.message}`;
      await tell(this.started.rpc, this.id, text).catch(() => {});
    }
    return verdict.allow;
  }

  async #ask(id: unknown, questions: Fields[]): Promise<[Fields, string][]> {
    const { turn } = this;
    const call = questionCall(id, questions);
    const answered: [Fields, string][] = [];
    const allowed = await this.#allows(call);
    for (const question of allowed ? questions : []) {
      const answer = turn && (await this.started.host.ask(questionOf(question), turn.over));
      if (answer === undefined) break;
      answered.push([question, answer]);
    }
    turn?.settle(call.id, answered.length > 0 ? 'done' : 'failed', answered.map(([, answer]) => answer).join('\n'));
    return answered;
  }

  /** The model works on meanwhile. Gives the answers, unless they came in time for its turn. */
  async #askAside(id: unknown, questions: Fields[]): Promise<string> {
    const answered = await this.#ask(id, questions);
    const text = answered.map(([asked, answer]) => `> ${questionOf(asked).question}\n\n${answer}`).join('\n\n');
    const expectedTurnId = this.#running;
    // A steer is read for `$skill` mentions, and `startTurn` knows the way round that.
    if (!text || !expectedTurnId || text.includes('$')) return text;
    const steer = { threadId: this.id, expectedTurnId, input: [{ type: 'text', text }] };
    return this.started.rpc.request('turn/steer', steer, STOP_TIMEOUT_MS).then(
      () => '',
      () => text,
    );
  }
}
