import { bareConversation, firstToken, followUp, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { interleave, median, settle } from '../sampling.ts';
import { AGENT, withStack } from '../with-stack.ts';

export function measure(): Promise<Figure[]> {
  return withStack(async (stack, folder) => {
    const [live, ours] = [bareConversation(stack, folder), gangwayConversation(stack, AGENT)];
    for (const conversation of [live, ours]) await firstToken(conversation);
    await settle(stack.processes);
    const { bare, api } = await interleave(31, { bare: () => followUp(live), api: () => followUp(ours) });
    await live.close();
    const reference = { name: 'bare, live', value: median(bare) };
    return [{ name: 'Follow-up, first token', unit: 'ms', value: median(api), reference, target: { over: 5 } }];
  });
}
