import { launchBrowser } from '../../test/kit/browser.ts';
import { firstToken, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { installedMb } from '../installed.ts';
import { gangwayVisit, open } from '../opening.ts';
import { AGENT, withStack } from '../with-stack.ts';

export function measure(): Promise<Figure[]> {
  return withStack(async (stack) => {
    const conversation = gangwayConversation(stack, AGENT);
    await firstToken(conversation);
    const browser = await launchBrowser();
    try {
      const { scriptKb } = await open(browser, await gangwayVisit(browser, stack, conversation.id()));
      return [
        {
          name: 'Compressed JavaScript before a conversation shows',
          unit: 'KB',
          value: scriptKb,
          target: { atMost: 250 },
        },
        { name: 'Installed, without harnesses', unit: 'MB', value: installedMb(), target: { atMost: 60 } },
      ];
    } finally {
      await browser.close();
    }
  });
}
