import * as z from 'zod';
import { newId } from '../../home/tokens.ts';
import { Id } from '../../protocol/agent.ts';
import { Failure } from '../../protocol/failure.ts';
import type { PeerQuestion } from '../../protocol/peers.ts';
import { HUB_TOOLS } from '../../protocol/tools.ts';
import { send } from '../control/send.ts';
import { showInBrowser } from '../show-in-browser.ts';
import { type Context, type Tool, tool } from './tool.ts';
import { holdUntil } from './waiting.ts';

export const OWNER_TOOLS: Record<string, Tool> = {
  ask: tool(
    {
      description:
        'Ask the user a question in Gangway, for when they are away from this terminal, and wait for the answer.',
      input: HUB_TOOLS.ask.input,
    },
    async (body, context) => {
      const { call, peer } = await context.link();
      const asked = await call('POST /peers/:id/questions', { id: peer.id, body, idempotencyKey: newId('key') });
      return answerTo(asked, context);
    },
  ),

  wait_answer: tool(
    { description: 'Wait on for the answer to a question that is still open.', input: z.object({ question: Id }) },
    async ({ question: id }, context) => {
      const { call } = await context.link();
      return answerTo(await call('POST /peer-questions/:id/wait', { id, body: {} }), context);
    },
  ),

  report_progress: tool(HUB_TOOLS.report_progress, async (body, { link }) => {
    const { call, peer } = await link();
    await call('POST /peers/:id/progress', { id: peer.id, body });
    return { shown: true };
  }),

  open_dashboard: tool(
    { description: "Open this computer's Gangway dashboard in the user's browser.", input: z.object({}) },
    async (_, { home }) => {
      const url = await send(home, 'device', 'dashboard');
      if (!url) throw new Failure('not_running', 'No device runs on this computer. Run `gangway ui` to see why.');
      const { dashboardLink } = await import('../../device/dashboard/key.ts');
      showInBrowser(home, dashboardLink(home, url), process.env);
      return { url, note: 'If no browser has opened, `gangway ui` in a terminal prints a link that signs in.' };
    },
  ),
};

async function answerTo(asked: PeerQuestion, { link, timeUp, cancelled }: Context): Promise<object> {
  const { call } = await link();
  const { id, state, answer } = await holdUntil(
    asked,
    (question) => question.state !== 'open',
    () => call('POST /peer-questions/:id/wait', { id: asked.id, body: { hold: true } }),
    timeUp,
  );
  if (cancelled.aborted) await call('DELETE /peer-questions/:id', { id });
  if (state === 'open') return { question: id, state, next: 'No answer yet. Call wait_answer.' };
  return { state, answer };
}
