import { bareConversation, type Conversation, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { interleave, percentile, settle } from '../sampling.ts';
import { tokenDelays } from '../stamps.ts';
import { AGENT, withStack } from '../with-stack.ts';

export function measure(): Promise<Figure[]> {
  return withStack(async (stack, folder) => {
    const [live, ours] = [bareConversation(stack, folder), gangwayConversation(stack, AGENT)];
    const stream = (conversation: Conversation) => () =>
      settle(stack.processes).then(() => tokenDelays(stack.model, conversation));
    const { bare, api } = await interleave(5, { bare: stream(live), api: stream(ours) });
    await live.close();
    const [value, base] = [percentile(api.flat(), 0.95), percentile(bare.flat(), 0.95)];
    const reference = { name: 'bare', value: base };
    return [{ name: 'Model to client per token, p95', unit: 'ms', value, reference, target: { atMost: 3 } }];
  });
}
