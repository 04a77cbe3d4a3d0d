import type { Usage } from '../../protocol/events.ts';
import { clip } from '../../protocol/text.ts';
import type { End } from '../driver.ts';
import { failed } from '../ending.ts';
import { amountOf, type Fields, fieldsOf, textOf } from '../fields.ts';
import type { Turn } from '../turn.ts';
import { LABEL, limitOf } from './ending.ts';

/** A tool call that the model has made. */
export interface Call {
  /** The id of its step. A provider's own ids may repeat. */
  id: string;
  tool: string;
  input: Fields;
  /** The step of the sub-agent that made it. */
  parent: string | undefined;
  /** It has been put to the policy. */
  judged?: boolean;
  allowed?: boolean;
  /** Called once it has run or failed. */
  ended?(): void;
}

const QUIET = /^(server|session|message|permission|question|todo|file|plugin|catalog|mcp|lsp|vcs|project)\./;
const CALL_WAIT_MS = 10_000;

/** Turns the server's events into those of one turn. A server has other sessions too, which it leaves alone. */
export class Translator {
  /** The provider's last answer of 429. */
  throttled = '';
  /** Resolves once OpenCode has taken up the prompt. */
  readonly busy: Promise<void>;
  /** Resolves once every event of the reply has come. */
  readonly idle: Promise<void>;
  readonly #reached = { busy: () => {}, idle: () => {} };
  /** The step of each sub-agent, by its session. */
  readonly #children = new Map<unknown, string | undefined>();
  /** The messages, and then their parts, whose text is the reply. */
  readonly #replies = new Set<unknown>();
  readonly #calls = new Map<string, Call>();
  readonly #awaited = new Map<string, (call: Call) => void>();
  readonly #billed = new Map<unknown, Fields>();
  #unfinished = false;

  constructor(
    private readonly session: string,
    private readonly turn: Turn,
    private readonly interrupt: (end: End) => void,
  ) {
    this.busy = new Promise((resolve) => (this.#reached.busy = resolve));
    this.idle = new Promise((resolve) => (this.#reached.idle = resolve));
  }

  owns(session: unknown): boolean {
    return session === this.session || this.#children.has(session);
  }

  read(event: Fields | undefined, line: string): void {
    const type = textOf(event?.type);
    const properties = fieldsOf(event?.properties);
    const { sessionID, partID, delta, field } = properties;
    const info = fieldsOf(properties.info);
    if (type === 'session.created' && this.owns(info.parentID) && !this.owns(info.id)) {
      this.#children.set(textOf(info.id), undefined);
    }
    if (!this.owns(sessionID)) return;

    const top = sessionID === this.session;
    if (type === 'session.status') this.#status(fieldsOf(properties.status), top);
    else if (type === 'message.part.updated') this.#part(fieldsOf(properties.part), textOf(sessionID));
    else if (type === 'message.updated') {
      // A summary is what OpenCode writes for itself when the context is full.
      if (top && info.role === 'assistant' && !info.summary) this.#replies.add(info.id);
    } else if (type === 'message.part.delta') {
      if (field !== 'text' || !this.#replies.has(partID)) return;
      this.#unfinished = true;
      this.turn.say(textOf(delta), partID);
    } else if (!QUIET.test(type)) this.turn.unknown(line);
  }

  /** A request about a call can overtake the events that lead up to it. Undefined when those never come. */
  async call(session: unknown, callID: unknown): Promise<Call | undefined> {
    const key = keyOf(session, callID);
    return (
      this.#calls.get(key) ??
      new Promise((resolve) => {
        this.#awaited.set(key, resolve);
        setTimeout(resolve, CALL_WAIT_MS, undefined).unref();
      })
    );
  }

  usage(): Usage | undefined {
    const steps = [...this.#billed.values()];
    if (steps.length === 0) return undefined;
    const sum = (pick: (tokens: Fields, cache: Fields) => unknown[]) =>
      steps
        .flatMap(({ tokens }) => pick(fieldsOf(tokens), fieldsOf(fieldsOf(tokens).cache)))
        .reduce<number>((total, count) => Math.min(total + Math.round(amountOf(count)), Number.MAX_SAFE_INTEGER), 0);
    const cost = steps.reduce((total, step) => total + amountOf(step.cost), 0);
    return {
      inputTokens: sum(({ input }, { read, write }) => [input, read, write]),
      cachedTokens: sum((_, { read }) => [read]),
      outputTokens: sum(({ output, reasoning }) => [output, reasoning]),
      // Zero is also what it says of a model whose price it does not know.
      costUsd: Number(cost.toFixed(8)) || null,
    };
  }

  #status(status: Fields, top: boolean): void {
    if (top && status.type === 'busy' && this.turn.phase === 'sent') {
      this.turn.phase = 'started';
      this.#reached.busy();
    }
    if (top && status.type === 'idle' && this.turn.phase === 'started') this.#reached.idle();
    if (status.type === 'retry') this.#retry(status, top);
  }

  #retry(status: Fields, top: boolean): void {
    const limit = limitOf(status, this.throttled);
    this.throttled = '';
    if (limit) {
      this.interrupt(limit);
      return;
    }
    if (top && this.#unfinished) this.turn.push({ type: 'again' });
    if (top) this.#unfinished = false;
    const reason = `${LABEL} is retrying its provider (try ${amountOf(status.attempt)}): ${textOf(status.message)}`;
    this.turn.push({ type: 'wait', reason: clip(reason, 300) });
  }

  #part(part: Fields, session: string): void {
    if (part.type === 'text' && this.#replies.has(part.messageID)) this.#replies.add(part.id);
    if (part.type === 'step-finish') {
      this.#billed.set(part.id, part);
      if (session === this.session) this.#unfinished = false;
    }
    if (part.type !== 'tool') return;

    const { status, input, output, error, metadata } = fieldsOf(part.state);
    const [id, tool, key] = [textOf(part.id), textOf(part.tool), keyOf(session, part.callID)];
    const child = textOf(fieldsOf(metadata).sessionId);
    if (tool === 'task' && child) this.#children.set(child, id);
    if (status === 'running' && this.#calls.get(key)?.id !== id) {
      const call = { id, tool, input: fieldsOf(input), parent: this.#children.get(session) };
      this.#calls.set(key, call);
      this.#awaited.get(key)?.(call);
      this.#awaited.delete(key);
    }
    if (status !== 'completed' && status !== 'error') return;

    const call = this.#calls.get(key);
    this.#calls.delete(key);
    call?.ended?.();
    this.turn.settle(id, status === 'error' ? 'failed' : 'done', textOf(output) || textOf(error));
    if (status === 'completed' && call && !call.judged && tool !== 'invalid') {
      const cause = `${LABEL} ran ${clip(tool, 100)} without asking Gangway, so the turn was stopped.`;
      this.interrupt(failed(`${cause} If you have told your server to always allow it, restart the server.`));
    }
  }
}

const keyOf = (session: unknown, callID: unknown) => `${textOf(session)} ${textOf(callID)}`;
