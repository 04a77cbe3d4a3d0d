import { setImmediate } from 'node:timers/promises';
import type { End } from '../../harness/driver.ts';
import { CONTINUED_FROM } from '../../protocol/fork.ts';
import { factsOf } from '../../protocol/harnesses.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Terms } from '../rights/terms.ts';
import type { HarnessProcess } from '../warm/harness-process.ts';
import { saveSession } from '../warm/session-store.ts';
import { Echo } from './echo.ts';
import { digestOf, promptFor } from './prompt.ts';
import type { Turn } from './turn.ts';
import { hostFor } from './turn-host.ts';

/** How long a harness has to obey an interrupt before its process tree is ended. */
const INTERRUPT_MS = 3_000;

/** Gives a process the turn's prompt and the turn's rights, and reports what it says until it ends the turn. */
export async function converse(turn: Turn, terms: Terms, process: HarnessProcess, seat: string): Promise<End> {
  const { device, run, reporter, signal, resumption, sequel } = turn;
  const { session, saved } = process;
  // For a turn that resumes, the hub counts its own prompt as heard, and so no longer knows what was missed.
  const behind = resumption
    ? saved.heard < run.prompt.position && run.prompt.position > 1
    : saved.heard < run.prompt.heard;
  const remembers = turn.driver?.capabilities.resume;
  const seed = behind || (!remembers && run.prompt.position > 1);
  if (
    behind &&
    remembers &&
    saved.heard === 0 &&
    !saved.forked &&
    resumption?.cause !== 'failover' &&
    (!run.task || run.prompt.position > 1)
  ) {
    const cause =
      process.formerly && process.formerly !== saved.harness
        ? `The agent has changed from ${factsOf(process.formerly).label} to ${factsOf(saved.harness).label}`
        : "The agent's earlier session is not on this device";
    reporter.notice(`${cause}, so it goes on from the conversation's messages.`);
  }
  if (
    !saved.forked &&
    run.prompt.missed.some(({ position, text }) => position === 1 && text.startsWith(CONTINUED_FROM))
  )
    reporter.notice(
      'The session that this conversation carries on is not on this device, so the agent starts without it.',
    );
  const memory = digestOf(run.memory);
  const remind = memory !== (remembers ? saved.memory : '');
  const asked = await turn.unlessAborted(promptFor(run, turn.hub, process.attachments, seed, remind));
  const told = sequel && remembers && saved.heard >= run.prompt.position;
  const request = told ? sequel : [turn.preface, asked.text, sequel].filter(Boolean).join('\n\n');
  const prompt = { text: resumption?.prompt(request) ?? request, attachments: told ? [] : asked.attachments };
  const save = (): Promise<void> =>
    saveSession(device.home, seat, saved).catch((err) => device.log.error({ err }, 'session not saved'));

  if (turn.driver?.capabilities.actsUnasked && (terms.write || terms.commit)) {
    process.acted.add('shell');
    process.sandbox?.arm();
    const label = `work that ${factsOf(saved.harness).label} does without asking`;
    reporter.outbox.note({ type: 'permit', id: 'unasked', fingerprint: '', label });
    await reporter.outbox.sync();
  }

  let started = resumption !== undefined || sequel !== undefined;
  const start = (): void => {
    if (!started) reporter.outbox.emit({ type: 'start', harness: saved.harness });
    started = true;
  };
  let noticed = false;
  let echo = resumption?.echo ?? (sequel && reporter.spoken ? new Echo([], true) : undefined);
  /** What has been shown since the last step. */
  let block = resumption?.lastBlock ?? '';
  const say = (text: string): void => {
    block += text;
    reporter.report({ type: 'text', text });
  };
  let killer: NodeJS.Timeout | undefined;
  const escalate = (): void => {
    killer = setTimeout(() => session.close(), INTERRUPT_MS);
  };
  signal.addEventListener('abort', escalate);
  process.turn = hostFor(turn, terms, process, save);
  saved.heard = Math.max(saved.heard, run.prompt.position);
  // Once the prompt has gone: the harness takes longer over it than all of this does.
  const saving = setImmediate().then(start).then(save);
  try {
    for await (const event of session.run(prompt, signal)) {
      start();
      if (event.type === 'end') {
        // Only now is it sure to be in the session. A notice may be of a summary that has left it out.
        const known = event.status === 'done' && !noticed ? memory : remind || memory ? 'unsure' : '';
        if (known !== saved.memory) {
          saved.memory = known;
          await saving.then(save);
        }
        if (echo && event.status === 'done') say(echo.release());
        return event;
      }
      noticed ||= event.type === 'notice';
      if (event.type === 'step') echo?.pause();
      if (event.type === 'again') echo = new Echo([block].filter(Boolean), block !== '');
      else if (event.type === 'text') say(echo ? echo.fresh(event.text) : event.text);
      else if (event.type === 'quota') device.lanes.noteQuotas(saved.harness, event.quotas);
      else reporter.report(event);
      if (event.type === 'step') block = '';
      if (reporter.full)
        turn.abort('failed', `The reply passed ${LIMITS.replyChars} characters. Ask for less at once.`);
    }
    throw new Error('The driver ended the turn without saying how.');
  } finally {
    process.turn = undefined;
    signal.removeEventListener('abort', escalate);
    clearTimeout(killer);
    await saving;
  }
}
