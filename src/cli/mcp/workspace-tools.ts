import { resolve } from 'node:path';
import * as z from 'zod';
import { newId } from '../../home/tokens.ts';
import { expandHome } from '../../process/folders.ts';
import { Id } from '../../protocol/agent.ts';
import type { Call } from '../../protocol/client.ts';
import { DECISION_API } from '../../protocol/decisions.ts';
import { Failure } from '../../protocol/failure.ts';
import { HitKind } from '../../protocol/search.ts';
import { plainText } from '../../protocol/search-text.ts';
import { HUB_TOOLS } from '../../protocol/tools.ts';
import { NewTransfer, type Transfer } from '../../protocol/transfers.ts';
import { type Tool, tool } from './tool.ts';
import { holdUntil } from './waiting.ts';

export const WORKSPACE_TOOLS: Record<string, Tool> = {
  search: tool(
    {
      description: "Search the workspace's messages, jobs, files and decisions, and the user's own past sessions.",
      input: HUB_TOOLS.search.input.extend({ kind: HitKind.optional() }),
      readOnly: true,
    },
    async ({ query: q, kind, limit }, { home }) => {
      const { searchEverywhere } = await import('../history/search.ts');
      const { results, indexing, unasked, hubProblem } = await searchEverywhere(home, { q, kind, limit });
      const hits = results.map(({ kind, id, title, snippet, author, room, device, at }) => ({
        ...{ kind, id, title: plainText(title), text: plainText(snippet), author },
        ...{ room: room?.name, computer: device?.name, at: new Date(at).toISOString() },
      }));
      return { hits, indexing, notAsked: unasked.map(({ label, reason }) => `${label}: ${reason}`), hubProblem };
    },
  ),

  read_decisions: tool(
    {
      description: "Read the workspace's pinned decisions, newest first.",
      input: DECISION_API['GET /decisions'].query.pick({ before: true }),
      readOnly: true,
    },
    async (query, { link }) => {
      const { decisions, next } = await (await link()).call('GET /decisions', { query });
      return {
        decisions: decisions.map(({ id, revision, scope, subject, title, text }) => ({
          ...{ id, revision, scope, for: subject?.name },
          ...{ title, text },
        })),
        next,
      };
    },
  ),

  record_decision: tool(
    {
      description: 'Pin a choice that the user has made, so that every agent of the workspace keeps to it.',
      input: HUB_TOOLS.record_decision.input.omit({ scope: true }),
    },
    async ({ replaces, ...body }, { link }) => {
      const { call } = await link();
      const { id, revision, scope } = await (replaces
        ? call('PATCH /decisions/:id', { id: replaces.id, body: { ...body, base: replaces.revision } })
        : call('POST /decisions', { body, idempotencyKey: newId('key') }));
      return { id, revision, scope };
    },
  ),

  send_file: tool(
    {
      description: "Send a file from an allowed folder to the receiving folder of another of the user's computers.",
      input: z.object({
        path: NewTransfer.shape.path.describe('On this computer.'),
        to: NewTransfer.shape.to.describe("The computer's label. See list_peers."),
      }),
    },
    async ({ path, to }, { link, timeUp, cancelled }) => {
      const { call, peer } = await link();
      const body = { from: peer.device.id, path: resolve(expandHome(path)), to };
      const started = await call('POST /transfers', { body, idempotencyKey: newId('key') });
      const outcome = await follow(call, started, timeUp);
      if (cancelled.aborted) await call('POST /transfers/:id/cancel', { id: started.id });
      return outcome;
    },
  ),

  wait_transfer: tool(
    { description: 'Wait for a file to arrive.', input: z.object({ transfer: Id }), readOnly: true },
    async ({ transfer: id }, { link, timeUp }) => {
      const { call } = await link();
      return follow(call, await call('GET /transfers/:id', { id }), timeUp);
    },
  ),
};

/** A computer that is away may stay so for days, so the first round that ends in `waiting` is the last. */
async function follow(call: Call, first: Transfer, timeUp: AbortSignal): Promise<object> {
  const { id, state, reason, size, bytes, sha256, landedAt, endedAt } = await holdUntil(
    first,
    (transfer) => transfer.endedAt !== null || (transfer !== first && transfer.state === 'waiting'),
    () => call('GET /transfers/:id', { id: first.id, query: { wait: 'end' } }),
    timeUp,
  );
  if (state === 'failed') throw new Failure('failed', reason ?? 'The transfer failed.');
  const next = endedAt === null ? 'It goes on without you. wait_transfer waits for it.' : undefined;
  return { transfer: id, state, reason, size, bytes, sha256, landedAt, next };
}
