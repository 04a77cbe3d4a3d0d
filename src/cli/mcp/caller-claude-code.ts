import { existsSync } from 'node:fs';
import { open, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parseFields, textOf } from '../../harness/fields.ts';
import { homeOf } from '../../harness/locate.ts';
import { readStat } from '../../process/table.ts';
import type { Ids } from './caller.ts';

const TAIL_BYTES = 256 * 1024;
/** A call is made before its record has been written. */
const LOOKS = 10;
const LOOK_MS = 100;

export function claudeFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude');
}

export async function claudeCodeIds(env: NodeJS.ProcessEnv, toolUse: string): Promise<Ids> {
  const root = claudeFolder(env);
  const session = (await parentsSession(root)) || (env.CLAUDE_CODE_SESSION_ID ?? '');
  const agent = toolUse && session && (await agentThatCalled(root, session, toolUse).catch(() => undefined));
  return { session, subAgent: agent ? `${session}.${agent}` : undefined };
}

/** Unlike our environment, this file follows /clear and /resume. */
async function parentsSession(root: string): Promise<string> {
  const record = parseFields(await readFile(join(root, 'sessions', `${process.ppid}.json`), 'utf8').catch(() => ''));
  const started = readStat(process.ppid)?.started;
  return started === undefined || String(started) === record?.procStart ? textOf(record?.sessionId) : '';
}

async function agentThatCalled(root: string, session: string, toolUse: string): Promise<string | undefined> {
  const projects = join(root, 'projects');
  const own = (await readdir(projects))
    .map((project) => join(projects, project, session))
    .find((folder) => existsSync(join(folder, 'subagents')));
  for (let look = 0; own && look < LOOKS; look++) {
    if (await endsWithCall(`${own}.jsonl`, toolUse)) return undefined;
    for (const name of await readdir(join(own, 'subagents'))) {
      const agent = /^agent-(.+)\.jsonl$/.exec(name)?.[1];
      if (agent && (await endsWithCall(join(own, 'subagents', name), toolUse))) return agent;
    }
    await delay(LOOK_MS);
  }
  return undefined;
}

async function endsWithCall(path: string, toolUse: string): Promise<boolean> {
  const file = await open(path).catch(() => undefined);
  if (!file) return false;
  try {
    const { size } = await file.stat();
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    await file.read(tail, 0, tail.length, size - tail.length);
    return tail.includes(`"id":${JSON.stringify(toolUse)}`);
  } finally {
    await file.close();
  }
}
