import type { Browser, BrowserContextOptions } from 'playwright-core';
import { DEFAULT_REPLY } from '../test/kit/model.ts';
import type { Stack } from '../test/kit/stack.ts';

/** A conversation's address, and what a browser holds once it has signed in. */
export interface Visit {
  address: string;
  storageState: BrowserContextOptions['storageState'];
}

export interface Opening {
  ms: number;
  /** As sent, of the scripts that had arrived by then. */
  scriptKb: number;
}

/** A list of conversations may show a reply's words too, so `within` names where the conversation itself has them. */
const shown = (within: string) => `window.shown = new Promise((resolve) => {
  const look = () => {
    const places = [...document.querySelectorAll(${JSON.stringify(within)})];
    if (!places.some((place) => place.textContent.includes(${JSON.stringify(DEFAULT_REPLY)}))) return requestAnimationFrame(look);
    const scripts = performance.getEntriesByType('resource').filter(({ name }) => /\\.m?js$/.test(name));
    const scriptKb = scripts.reduce((sum, script) => sum + script.encodedBodySize, 0) / 1000;
    setTimeout(() => resolve({ ms: performance.now(), scriptKb }));
  };
  look();
})`;

/** Opens a conversation with an empty cache, until the scripted model's reply has been painted. */
export async function open(browser: Browser, { address, storageState }: Visit, within = 'article'): Promise<Opening> {
  const context = await browser.newContext({ storageState, viewport: { width: 1440, height: 900 } });
  try {
    const page = await context.newPage();
    await page.addInitScript(shown(within));
    await page.goto(address, { waitUntil: 'commit' });
    await page.waitForFunction('window.shown');
    return await page.evaluate<Opening>('window.shown');
  } finally {
    await context.close();
  }
}

export async function gangwayVisit(browser: Browser, stack: Stack, conversation = ''): Promise<Visit> {
  const page = await browser.newPage();
  await page.goto((await stack.call('POST /login-links', {})).loginUrl);
  await page.waitForURL(/\/rooms\/\w+/);
  const visit = { address: `${page.url()}/${conversation}`, storageState: await page.context().storageState() };
  await page.close();
  return visit;
}
