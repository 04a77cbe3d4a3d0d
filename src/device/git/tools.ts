import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Verdict } from '../../harness/driver.ts';
import { makePrivateFolder } from '../../home/paths.ts';
import { newId } from '../../home/tokens.ts';
import type { ToolCall } from '../../policy/tool-call.ts';
import { credentialsIn } from '../../process/environment.ts';
import { realPath } from '../../process/folders.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { GIT_SERVER } from '../../protocol/mcp.ts';
import { parseInput } from '../../protocol/problems.ts';
import { clip } from '../../protocol/text.ts';
import { Masker } from '../turns/mask.ts';
import type { ToolServer } from '../warm/endpoint.ts';
import { createPullRequest, needGh, type Outgoing, pushBranch, type Stage, stageBranch } from './outgoing.ts';
import { withoutCredentials } from './remote.ts';
import { findRepository } from './repository.ts';
import { runnerFor } from './run.ts';

const PullRequest = z.strictObject({
  title: z
    .string()
    .trim()
    .min(1)
    .max(256)
    .regex(/^\P{Cc}*$/u, 'must be one line'),
  body: z.string().max(65_536).default('').describe('Markdown.'),
  draft: z.boolean().default(false),
});

const TOOLS = {
  push: {
    description:
      'Pushes the commits of the checked-out branch to the branch of the same name on the remote. Use it in place of ' +
      '`git push`, which has no credentials. Commit first. It never forces, and never pushes the default branch.',
    input: z.strictObject({}),
  },
  open_pull_request: {
    description:
      "Opens a pull request from the checked-out branch into the remote's default branch, and pushes the branch " +
      'first if need be. Use it in place of `gh pr create`, which has no credentials. Commit first.',
    input: PullRequest,
  },
};

export interface GitContext {
  folder: string;
  env: NodeJS.ProcessEnv;
  /** A private folder, in which the agent cannot write. */
  scratch: string;
  /** Where else the agent can write. No remote there is pushed to, and no program there is run. */
  writable?: string[];
  lender?: string;
  permit(call: ToolCall, signal: AbortSignal): Promise<Verdict>;
}

/** The tools that act outside the sandbox, with the owner's own git credentials, for the checked-out branch only. */
export function gitTools(context: GitContext): ToolServer {
  const masker = new Masker(credentialsIn(context.env));
  const safe = (text: string) => clip(masker.mask(withoutCredentials(text)), LIMITS.reasonChars);
  return {
    list: async () =>
      Object.entries(TOOLS).map(([name, { description, input }]) => ({
        name,
        description,
        inputSchema: z.toJSONSchema(input, { io: 'input' }),
      })),
    async call(name, input, signal) {
      if (name !== 'push' && name !== 'open_pull_request') throw new Failure('not_found', `There is no tool ${name}.`);
      const args = parseInput(TOOLS[name].input, input ?? {}, 'the arguments');
      const gitDir = await mkdtemp(join(makePrivateFolder(context.scratch), 'push-'));
      try {
        const writable = [context.folder, ...(context.writable ?? [])].map((folder) => realPath(folder));
        const stage = {
          gitDir,
          writable,
          signal,
          lender: context.lender,
          run: runnerFor(gitDir, context.env, writable, signal),
        };
        const done = name === 'push' ? push(context, stage) : openPullRequest(context, stage, PullRequest.parse(args));
        return { content: [{ type: 'text', text: safe(await done) }] };
      } catch (error) {
        throw new Failure(codeOf(error) ?? 'git_failed', safe(messageOf(error)));
      } finally {
        await rm(gitDir, { recursive: true, force: true });
      }
    },
  };
}

async function push(context: GitContext, stage: Stage): Promise<string> {
  const outgoing = await stageBranch(findRepository(context.folder), stage);
  const { remote, branch, commit, tip } = outgoing;
  if (tip === commit) return `${branch} on ${remote.url} is at ${commit} already. Only what is committed is pushed.`;
  const commits = await outgoing.commitsBeyond(tip && branch);
  await permit(context, stage, outgoing, 'push', { commits });
  await pushBranch(stage.run, outgoing);
  return `Pushed ${commit} to ${branch} on ${remote.url}.`;
}

async function openPullRequest(context: GitContext, stage: Stage, request: z.infer<typeof PullRequest>) {
  await needGh(stage.run);
  const outgoing = await stageBranch(findRepository(context.folder), stage);
  const { remote, branch, base } = outgoing;
  if (!base) throw new Failure('no_base', `${remote.url} has no default branch for a pull request to go into.`);
  const commits = await outgoing.commitsBeyond(base);
  if (commits.length === 0) throw new Failure('no_commits', `${branch} has nothing that ${base} lacks. Commit first.`);
  const pushes = outgoing.tip !== outgoing.commit;
  await permit(context, stage, outgoing, 'pr', { commits, pushes, base, ...request });
  if (pushes) await pushBranch(stage.run, outgoing);
  return `Opened ${await createPullRequest(stage.run, branch, base, request)}`;
}

async function permit(context: GitContext, { signal }: Stage, outgoing: Outgoing, kind: 'push' | 'pr', more: object) {
  const { remote, branch, commit, tip } = outgoing;
  const call: ToolCall = {
    id: newId('key'),
    tool: `mcp__${GIT_SERVER}__${kind === 'push' ? 'push' : 'open_pull_request'}`,
    title: clip(kind === 'push' ? `Push ${branch}` : `Open a pull request from ${branch}`, LIMITS.titleChars),
    input: { remote: remote.url, branch, existsOnRemote: tip !== undefined, commit, ...more },
    action: { kind, branch },
  };
  const verdict = await context.permit(call, signal);
  if (!verdict.allow) throw new Failure('denied', verdict.message);
}
