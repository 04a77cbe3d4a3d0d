import { newId } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import { HarnessId } from '../../protocol/lanes.ts';
import type { PeerJob } from '../../protocol/peers.ts';
import { HUB_TOOLS } from '../../protocol/tools.ts';
import { type Context, type Tool, tool } from './tool.ts';
import { holdUntil } from './waiting.ts';

const { delegate, wait_job, message_job, cancel_job } = HUB_TOOLS;
/** A job has stopped once its device says so, which one that is asleep may not do for days. */
const STOP_MS = 15_000;

export const JOB_TOOLS: Record<string, Tool> = {
  delegate: tool(
    {
      description:
        'Hand a job to an agent, or to another harness in this folder, and get its reply. It sees only `task`.',
      input: delegate.input.extend({
        agent: delegate.input.shape.agent.optional().describe("An agent's name. Give this or `harness`."),
        harness: HarnessId.optional().describe(`One of ${KNOWN_HARNESSES.join(', ')}.`),
      }),
    },
    async ({ agent, harness, task, grants, wait }, context) => {
      if (!agent === !harness) throw new Failure('usage', 'Give either `agent` or `harness`. See list_peers.');
      const { call, peer } = await context.link();
      const chosen = harness
        ? await (await import('./harness-agent.ts')).agentFor(context.home, call, peer.device.id, harness)
        : { agent: agent ?? '', note: undefined };
      context.cancelled.throwIfAborted();
      const body = { agent: chosen.agent, task, grants };
      const job = await call('POST /peers/:id/jobs', { id: peer.id, body, idempotencyKey: newId('key') });
      return { ...(await outcome(context, job, wait)), note: chosen.note };
    },
  ),

  wait_job: tool({ ...wait_job, readOnly: true }, async ({ job: id }, context) => {
    const { call } = await context.link();
    return outcome(context, await call('POST /peer-jobs/:id/wait', { id, body: {} }), true);
  }),

  message_job: tool(message_job, async ({ job: id, text, wait }, context) => {
    const { call } = await context.link();
    const job = await call('POST /peer-jobs/:id/messages', { id, body: { text }, idempotencyKey: newId('key') });
    return outcome(context, job, wait);
  }),

  cancel_job: tool(cancel_job, async ({ job: id }, context) => {
    const { call } = await context.link();
    await call('POST /peer-jobs/:id/cancel', { id });
    const timeUp = AbortSignal.any([context.timeUp, AbortSignal.timeout(STOP_MS)]);
    return outcome({ ...context, timeUp }, await call('POST /peer-jobs/:id/wait', { id, body: {} }), true);
  }),
};

async function outcome({ link, timeUp }: Context, first: PeerJob, wait: boolean): Promise<object> {
  const { call } = await link();
  const { job, agent, status, reason, progress, reply, ended, log } = await holdUntil(
    first,
    (state) => state.ended || !wait,
    () => call('POST /peer-jobs/:id/wait', { id: first.job, body: { hold: true } }),
    timeUp,
  );
  return {
    ...{ job, agent, status, reason, progress: progress ?? undefined, reply },
    log: `\`${log.command}\` on ${log.device}`,
    next: ended ? undefined : 'It has not ended yet. Call wait_job for its reply.',
  };
}
