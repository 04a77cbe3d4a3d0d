import type { Check } from '../../protocol/attempts.ts';
import type { Task } from '../../protocol/tasks.ts';
import type { JsonFlag } from '../help.ts';
import { printNote, report, table } from '../output.ts';

export function stateText({ state, status, outcome }: Task): string {
  if (state === 'queued' || state === 'working') return status === 'waiting' ? status : state;
  return outcome ?? (state === 'closed' ? 'cancelled' : state);
}

export function checksText({ verified, attempt }: Task): string {
  if (verified) return 'verified';
  return attempt?.checks.length ? 'not passed' : 'none run';
}

export function checkText({ command, result, exitCode }: Check): string {
  return `${result}${exitCode ? ` (exit ${exitCode})` : ''}: ${command}`;
}

export function describeTask(task: Task): string {
  const { id, title, agent, requester, repo, attempt, earlier, reason, outcomeDetail } = task;
  const rows = [
    ['Task', id],
    ['Title', title],
    ['State', [stateText(task), outcomeDetail ?? reason].filter(Boolean).join(': ')],
    ['Agent', `@${agent.name}, for ${requester.name}`],
    ['Repository', repo ?? "the agent's folder"],
    ['Priority', task.priority === 'normal' ? '' : task.priority],
    ['Branch', attempt ? `${attempt.branch} on ${attempt.device.label}` : ''],
    ['Commits', attempt ? `${attempt.commits} beyond ${attempt.base}, up to ${attempt.head.slice(0, 10)}` : ''],
    ['Checks', attempt ? checksText(task) : ''],
    ...(attempt?.checks ?? []).map((check) => ['', checkText(check)]),
    ...earlier.map(({ number, branch, device }) => [`Attempt ${number}`, `${branch} on ${device.label}`]),
  ];
  return table(rows.filter(([, value]) => value));
}

/** For a script the id is `task`, as in every other answer about one. */
export function reportTask(flags: JsonFlag, task: Task, text: string, more: object = {}): void {
  const { id, status, branch, ...rest } = task;
  report(flags, { task: id, status, branch, id, ...rest, ...more }, text);
}

/** With the agent's last reply, set in so that it cannot pass for a line of ours. */
export function reportWithReply(flags: JsonFlag, task: Task, reply: string): void {
  const quoted = reply.trim() && `\n\n${reply.trim().replace(/^/gm, '> ')}`;
  reportTask(flags, task, describeTask(task) + quoted, { reply });
  if (flags.json || task.state !== 'review' || task.outcome) return;
  printNote(
    `\nTo review it: gangway task diff ${task.id}\nThen \`gangway task merge\`, \`comment\` or \`discard\`, with that id.`,
  );
}
