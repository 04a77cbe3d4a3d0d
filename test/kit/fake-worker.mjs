// A stand-in for Claude Code that is cheap enough for thousands of turns. It does the last job named in its prompt
// (see fake-worker.ts), always from the top, as a model that has forgotten everything would.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const LIFE_MS = 15 * 60_000;

const flag = (name) => process.argv.find((arg) => arg.startsWith(`--${name}=`))?.split('=')[1];
const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
const stream = (event) => send({ type: 'stream_event', event });
const sessions = join(process.env.HOME, 'fake-sessions');
const session = join(sessions, flag('resume') ?? flag('session-id'));
const verdicts = new Map();
let turn = { stopped: false, deaf: false };

if (flag('resume') && !existsSync(session)) {
  send({ type: 'result', is_error: true, startup_failure_reason: 'resume_target_not_found' });
  process.exit(1);
}
// It outlives its pipes, so that only Gangway's supervision can end it.
process.stdout.on('error', () => {});
setTimeout(() => process.exit(), LIFE_MS);

async function say(job, from, to) {
  stream({ type: 'content_block_start' });
  for (let n = from; n < to && !turn.stopped; n++) {
    stream({ type: 'content_block_delta', delta: { text: `${job.id}.${n}${'x'.repeat(job.pad ?? 0)} ` } });
    if (job.gap) await sleep(job.gap);
  }
}

async function call(job, name = 'Bash') {
  const id = `toolu_${randomUUID()}`;
  const input = { command: `echo ${job.id} >> effects` };
  send({ type: 'assistant', message: { id, content: [{ type: 'tool_use', id, name, input }] } });
  const request = { subtype: 'can_use_tool', tool_name: name, tool_use_id: id, input };
  send({ type: 'control_request', request_id: id, request });
  const verdict = await new Promise((resolve) => verdicts.set(id, resolve));
  const allowed = verdict?.behavior === 'allow';
  if (allowed) appendFileSync('effects', `${job.id}\n`);
  await sleep(job.gap ?? 0);
  const result = { type: 'tool_result', tool_use_id: id, is_error: !allowed, content: verdict?.message ?? '' };
  send({ type: 'user', message: { content: [result] } });
}

async function perform(prompt) {
  const [, fields] = [...prompt.matchAll(/job\(([\w=,]+)\)/g)].at(-1);
  const job = Object.fromEntries(fields.split(',').map((field) => [field.split('=')[0], Number(field.split('=')[1])]));
  turn = { stopped: false, deaf: job.deaf };
  mkdirSync(sessions, { recursive: true });
  appendFileSync(session, `${job.id}\n`);
  if (job.deaf) process.on('SIGTERM', () => {});
  if (job.fork) spawn('/bin/sh', ['-c', 'trap "" TERM; sleep 900 & sleep 900'], { detached: true, stdio: 'ignore' });

  await say(job, 0, job.tokens / 2);
  while (job.hold && !turn.stopped && !existsSync(`release-${job.id}`)) await sleep(20);
  if (job.call && !turn.stopped) await call(job);
  if (job.three) await Promise.all(['Bash', 'Teleport', 'Bash'].map((name, id) => call({ id }, name)));
  await say(job, job.tokens / 2, job.tokens);
  send({ type: 'result', subtype: 'success', is_error: turn.stopped });
}

if (existsSync('slow-start')) await sleep(process.pid % 1000);
for await (const line of createInterface({ input: process.stdin })) {
  const { type, request, request_id, response, uuid, message } = JSON.parse(line);
  if (type === 'control_response') verdicts.get(response.request_id)?.(response.response);
  if (type === 'user') {
    send({ type: 'command_lifecycle', command_uuid: uuid, state: 'started' });
    void perform(message.content);
  }
  if (type !== 'control_request' || turn.deaf) continue;
  if (request.subtype === 'interrupt') turn.stopped = true;
  const hello = { hooks_applied: true, settings_applied: true };
  send({ type: 'control_response', response: { subtype: 'success', request_id, response: hello } });
}
