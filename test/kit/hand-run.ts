import { join } from 'node:path';
import { parseFields, textOf } from '../../src/harness/fields.ts';
import { outputOf } from '../../src/process/output.ts';
import type { HistoryHarness } from '../../src/protocol/history.ts';
import { CLAUDE_BINARY, harnessEnv } from './harness-env.ts';
import type { Reply, Step } from './model.ts';
import { claudeCode } from './subjects/claude-code.ts';
import { codex } from './subjects/codex.ts';
import { opencode } from './subjects/opencode.ts';
import { HARNESS_MODULES, type Subject } from './subjects/subject.ts';

const TIMEOUT_MS = 55_000;

interface ByHand {
  subject: Subject;
  file: string;
  args: string[];
  /** The field of its JSON output that names the session. */
  idField: string;
  /** The steps with which the model gives `prompt` to a sub-agent and waits for it. */
  delegate(prompt: string): Step[];
}

const delegating = (tool: string, more: object) => (prompt: string) => [
  { tool, input: { description: 'An errand', prompt, ...more } },
];

export const BY_HAND: Record<HistoryHarness, ByHand> = {
  'claude-code': {
    subject: claudeCode,
    file: CLAUDE_BINARY,
    args: ['--allowedTools=Bash,Agent', '--output-format=json', '-p'],
    idField: 'session_id',
    delegate: delegating('Agent', { run_in_background: false }),
  },
  codex: {
    subject: codex,
    file: join(HARNESS_MODULES, '.bin/codex'),
    args: [
      ...['exec', '--json', '--skip-git-repo-check', '--sandbox=danger-full-access'],
      ...['analytics.enabled', 'check_for_update_on_startup', 'features.plugins'].flatMap((key) => [
        '-c',
        `${key}=false`,
      ]),
    ],
    idField: 'thread_id',
    delegate: (message) => [
      { tool: 'multi_agent_v1.spawn_agent', input: { message } },
      ({ toolResults }): Reply => ({
        tool: 'multi_agent_v1.wait_agent',
        input: { targets: [parseFields(toolResults.at(-1)?.text ?? '')?.agent_id] },
      }),
    ],
  },
  opencode: {
    subject: opencode,
    file: join(HARNESS_MODULES, `opencode-${process.platform}-${process.arch}/bin/opencode`),
    args: ['run', '--format=json'],
    idField: 'sessionID',
    delegate: delegating('task', { subagent_type: 'general' }),
  },
};

export interface HandRun {
  /** A scratch HOME. The harness's settings for the scripted model are written into it. */
  home: string;
  cwd: string;
  modelUrl: string;
  prompt: string;
  /** They come just before the prompt: `['--resume', id]`, `['resume', id]` or `['--session', id]` goes on. */
  args?: string[];
  env?: Record<string, string>;
}

/** Runs a real harness for one prompt, as a person would in a terminal. Gives the harness's id of the session. */
export async function runByHand(harness: HistoryHarness, run: HandRun): Promise<string> {
  const { subject, file, args, idField } = BY_HAND[harness];
  const { home, cwd, modelUrl, prompt } = run;
  const env = { ...harnessEnv(home, modelUrl), ...subject.setUp(home, modelUrl), PWD: cwd, ...run.env };
  const command = { file, args: [...args, ...(run.args ?? []), prompt], cwd, env };
  const { stdout, stderr } = await outputOf(command, TIMEOUT_MS);
  const id = stdout.split('\n').reduce((found, line) => found || textOf(parseFields(line)?.[idField]), '');
  if (!id) throw new Error(`${harness} named no session.\n${stdout}\n${stderr}`);
  return id;
}
