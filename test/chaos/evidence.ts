import { DatabaseSync } from '@photostructure/sqlite';
import { effectsIn, type Job, promptOf, tokensOf } from '../kit/fake-worker.ts';
import type { FaultRig } from '../kit/fault-rig.ts';
import type { ScriptedModel } from '../kit/model.ts';
import { type Postgres, query } from '../kit/postgres.ts';
import type { Load } from './load.ts';
import type { Evidence } from './verdict.ts';

const TURNS = `select asked.text as prompt, turns.status, turns.reason, said.text as reply from turns
  join messages asked on asked.conversation = turns.conversation and asked.position = turns.prompt
  join messages said on said.id = turns.message`;
const POSTED = `select substr(text, 8) as job from messages where text like 'effect %'`;

/** Has the real harness call a hub tool in place of this job's command. Its effect is a message. */
export function scriptHubTool(model: ScriptedModel, job: Job): void {
  const tokens = tokensOf(job).map((token) => `${token} `);
  model.script(promptOf(job), [
    { text: tokens.slice(0, job.tokens / 2), tool: 'mcp__gangway__post_message', input: { text: `effect ${job.id}` } },
    { text: tokens.slice(job.tokens / 2) },
  ]);
}

/** Reads the database itself: the API would not show a turn that nobody was told of. */
export async function gather({ pair, folders }: FaultRig, { posts }: Load, postgres?: Postgres): Promise<Evidence[]> {
  async function read<T>(text: string): Promise<T[]> {
    if (postgres) return query(postgres.url, text);
    const db = new DatabaseSync(pair.hubHome.database);
    const rows = db.prepare(text).all() as T[];
    db.close();
    return rows;
  }
  const rows = await read<Evidence['turns'][number] & { prompt: string }>(TURNS);
  const posted = await read<{ job: string }>(POSTED);
  const effects = [...folders.flatMap(effectsIn), ...posted.map(({ job }) => Number(job))];
  return posts.map(({ job, viewers }) => {
    const text = promptOf(job);
    return {
      job,
      turns: rows.filter(({ prompt }) => prompt === text),
      viewers: viewers.map(({ text, end }) => ({ text, ended: end !== undefined })),
      effects: effects.filter((id) => id === job.id).length,
    };
  });
}
