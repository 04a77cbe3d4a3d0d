import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { ModelRequest, Reply, ScriptedModel } from './model.ts';

const SCRIPT = fileURLToPath(new URL('./fake-worker.mjs', import.meta.url));

/** What a prompt asks for: a reply of numbered tokens, in two halves. */
export interface Job {
  id: number;
  /** An even number. */
  tokens: number;
  /** Milliseconds after each token. */
  gap?: number;
  /** Characters added to each token. */
  pad?: number;
  /** Between the halves it waits for `release`. */
  hold?: boolean;
  /** Between the halves it runs a command whose effect can be counted. */
  call?: boolean;
  /** The fake alone: it ignores interrupts and SIGTERM. */
  deaf?: boolean;
  /** The fake alone: it starts grandchildren that ignore SIGTERM, in a session of their own. */
  fork?: boolean;
  /** The fake alone: it makes the calls 0, 1 and 2 at once, the second to a tool that nobody knows. */
  three?: boolean;
}

export function promptOf(job: Job): string {
  return `job(${Object.entries(job).map(([name, value]) => `${name}=${Number(value)}`)})`;
}

export function tokensOf({ id, tokens, pad = 0 }: Job): string[] {
  return Array.from({ length: tokens }, (_, n) => `${id}.${n}${'x'.repeat(pad)}`);
}

export function tokensIn(reply: string): string[] {
  return reply.split(/\s+/).filter(Boolean);
}

export function release(folder: string, { id }: Job): void {
  writeFileSync(join(folder, `release-${id}`), '');
}

/** A job's id for each time that its command ran in this folder. */
export function effectsIn(folder: string): number[] {
  const path = join(folder, 'effects');
  return existsSync(path) ? tokensIn(readFileSync(path, 'utf8')).map(Number) : [];
}

/** Puts the fake into a folder as `claude`. */
export function installFakeWorker(bin: string): void {
  const script = `#!/bin/sh
case $1 in
  --version) echo '10.0.0 (Claude Code)' ;;
  auth) echo '{"loggedIn":true}' ;;
  *) exec '${process.execPath}' '${SCRIPT}' "$@" ;;
esac
`;
  writeFileSync(join(bin, 'claude'), script, { mode: 0o755 });
}

/** Has the scripted model do jobs as the fake does, for the real Claude Code. A held job is released in `folder`. */
export function scriptJobs(model: ScriptedModel, folder: string): void {
  async function* say(job: Job, from: number, to: number) {
    for (const [n, token] of tokensOf(job).entries()) {
      if (n < from || n >= to) continue;
      yield `${token} `;
      await sleep(job.gap ?? 0);
      while (job.hold && n + 1 === job.tokens / 2 && isHeld(job)) await sleep(20);
    }
  }
  const isHeld = ({ id }: Job) => existsSync(folder) && !existsSync(join(folder, `release-${id}`));

  function answer({ prompt, step }: ModelRequest): Reply {
    const fields = [...prompt.matchAll(/job\(([\w=,]+)\)/g)].at(-1)?.[1]?.split(',') ?? [];
    const job = Object.fromEntries(fields.map((field) => [field.split('=')[0], Number(field.split('=')[1])])) as Job;
    if (!job.call) return { text: say(job, 0, job.tokens) };
    if (step > 0) return { text: say(job, job.tokens / 2, job.tokens) };
    return { text: say(job, 0, job.tokens / 2), tool: 'Bash', input: { command: `echo ${job.id} >> effects` } };
  }
  model.script('job(', [answer, answer]);
}
