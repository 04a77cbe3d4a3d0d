import { setImmediate } from 'node:timers/promises';
import type { Driver } from '../../harness/driver.ts';
import type { DeviceEnd, FinalStatus, Usage } from '../../protocol/events.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import type { Run } from '../../protocol/link.ts';
import type { Device } from '../device.ts';
import { narrows, type Terms, termsFor, type Worksite } from '../rights/terms.ts';
import { Footing } from './footing.ts';
import { TurnInbox } from './inbox.ts';
import type { Journal } from './journal.ts';
import { Masker } from './mask.ts';
import { Outbox } from './outbox.ts';
import { type Past, recover } from './recover.ts';
import { Reporter } from './reporter.ts';
import { INTERRUPTED, Resumption } from './resume.ts';
import { TurnClient } from './turn-client.ts';

/** One claim on this device. Whatever happens to the work, it ends once, and its inbox items end with it. */
export class Turn {
  readonly reporter: Reporter;
  readonly inbox: TurnInbox;
  readonly hub: TurnClient;
  readonly footing = new Footing(this);
  /** Resolves once the journal's start is on the disk. */
  begun = Promise.resolve();
  /** Set once the ceiling has admitted the turn, and kept up to date with it. */
  terms?: Terms;
  /** It waits for a lane, which may take hours, and nothing of it runs. */
  resting = false;
  private shelved = false;
  /** Set in a task. */
  worksite?: Worksite;
  /** Goes ahead of the request. */
  preface = '';
  /** Set once the agent has finished, and has to hear more in the same turn. */
  sequel?: string;
  /** Of all its lanes so far. */
  usage?: Usage;
  /** That of the lane it is in. */
  driver?: Driver;
  /** Set when a harness has had the prompt before: under an earlier process of this device, or in another lane. */
  resumption?: Resumption;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private verdict?: { status: FinalStatus; reason?: string };

  constructor(
    readonly device: Device,
    readonly run: Run,
    private readonly journal: Journal,
    lastSeq: number,
  ) {
    const outbox = new Outbox(journal, run.epoch, lastSeq, (error) =>
      this.abort(
        'failed',
        `The device cannot keep the turn's journal (${messageOf(error)}). Check its disk and the space left.`,
      ),
    );
    this.reporter = new Reporter(outbox, new Masker(device.settings.masked));
    this.inbox = new TurnInbox(this.reporter, () => Math.ceil(device.settings.config.inbox.timeoutMinutes * 60_000));
    this.hub = new TurnClient(device.pairing, run.token, this.signal);
  }

  /** Takes up the claim as the hub has just sent it, on a new connection or for the first time. */
  attach({ turn, epoch, acked, token }: Run): void {
    this.hub.token = token;
    void this.reporter.outbox.attach(acked, (events) => this.device.link.send({ type: 'events', turn, epoch, events }));
  }

  /** Closes what a crash left open, ahead of the work. */
  resume(past: Past): void {
    const { outbox } = this.reporter;
    outbox.note({ type: 'resume' });
    for (const item of past.openItems) outbox.emit({ type: 'answered', item, outcome: 'expired' });
    for (const step of past.openSteps) outbox.emit({ ...step, state: 'failed' });
    if (past.waiting) outbox.emit({ type: 'wait', reason: null });
    this.reporter.spent(past.blocks.join('').length);
    this.usage = past.usage;
    if (past.started)
      this.resumption = new Resumption(
        { ...past, afterStep: past.afterStep || (past.waiting && past.blocks.length > 0) },
        'restart',
      );
  }

  /** Makes ready for another harness process to go on from what this turn has said and done. */
  async handOver(): Promise<void> {
    this.reporter.flush();
    this.reporter.wait('harness', null);
    if (this.usage) this.reporter.outbox.note({ type: 'usage', usage: this.usage });
    await this.reporter.outbox.sync();
    const past = await recover(this.journal.path, this.run.epoch);
    if (past.started) this.resumption = new Resumption({ ...past, afterStep: past.blocks.length > 0 }, 'failover');
  }

  /** The device is stopping. A turn that is resting is left unended, and goes on at the next start. */
  interrupt(): void {
    this.shelved = this.resting && !this.verdict && !this.resumption?.cutOff;
    this.abort('interrupted', INTERRUPTED);
  }

  /** Throws a Failure, with the mend, when the turn may not run. */
  termsIn(driver?: Driver): Terms {
    const { requester, grants, agent } = this.run;
    return termsFor(this.device, agent, { requester, grants, worksite: this.worksite }, driver);
  }

  askAgain(text: string): void {
    this.sequel = text;
    this.resumption = undefined;
    // What was done before has been finished and checked, and may well need doing again.
    this.reporter.outbox.note({ type: 'round' });
  }

  outcomeOf(end: DeviceEnd): FinalStatus {
    return this.verdict?.status ?? end.status;
  }

  /** Ends the work early. The first verdict stands. */
  abort(status: FinalStatus, reason?: string): void {
    this.verdict ??= { status, reason };
    this.controller.abort();
    this.inbox.close();
  }

  /** After a change of the ceiling: it holds from the next call on, and ends a turn whose sandbox it no longer fits. */
  review(): void {
    if (!this.terms) return;
    try {
      const terms = this.termsIn(this.driver);
      if (narrows(this.terms, terms))
        throw new Failure(
          'not_allowed',
          "The device's owner narrowed what this agent may reach. Retry runs it under the new rules.",
        );
      this.terms = terms;
    } catch (error) {
      this.abort('failed', messageOf(error));
    }
  }

  unlessAborted<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(this.signal.reason);
      if (this.signal.aborted) abort();
      this.signal.addEventListener('abort', abort);
      promise.then(resolve, reject).finally(() => this.signal.removeEventListener('abort', abort));
    });
  }

  /** Journals the start, does the work, and journals and sends the one end. Never rejects. */
  async perform(work: (turn: Turn) => Promise<DeviceEnd>): Promise<void> {
    const { run, reporter, device } = this;
    const { turn, conversation } = run;
    const agent = run.agent.name;
    const startedAt = performance.now();
    if (this.journal.size === 0) {
      reporter.outbox.note({
        type: 'begin',
        turn,
        agent,
        conversation,
        requester: run.requester.name,
        prompt: run.prompt.text,
      });
      // After a warm harness has the prompt: the threads that sync would take the processor from it.
      this.begun = setImmediate().then(() => reporter.outbox.sync());
    }
    const result = await work(this).catch((err): DeviceEnd => {
      if (!(err instanceof Failure) && !this.signal.aborted)
        device.log.error({ err, turn }, 'turn failed unexpectedly');
      return { type: 'end', status: 'failed', reason: messageOf(err) };
    });
    const end = { ...result, usage: this.usage, ...this.verdict };
    this.abort(end.status);
    this.footing.leave();
    await this.begun;
    if (this.shelved) return reporter.outbox.sync().then(() => this.journal.close());
    await reporter.end(end);
    const ms = Math.round(performance.now() - startedAt);
    const journal = end.status === 'done' ? undefined : this.journal.path;
    device.log.info({ turn, agent, status: end.status, ms, journal }, 'turn ended');
  }
}
