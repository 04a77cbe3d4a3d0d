// npm run screenshots: retakes the pictures in docs/images, of the real product with a scripted model.
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { launchBrowser, PHONE } from '../test/kit/browser.ts';
import { fillShowcase } from '../test/kit/browser-showcase.ts';
import { type Pair, startPair } from '../test/kit/pair.ts';
import { ROOT } from './bundle.ts';
import { privateBuild } from './private-build.ts';

const DESKTOP = { viewport: { width: 1280, height: 900 } };

/** Shows the scratch home as ~, as a reader's own would be. */
function shortenHome(page: Page, home: string) {
  return page.evaluate(`{
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(${JSON.stringify(home)}, '~');
  }`);
}

async function takeAll(browser: Browser, pair: Pair): Promise<void> {
  const { home, room, conversation, task, device, session } = await fillShowcase(pair);

  async function take(name: string, path: string, options: BrowserContextOptions, last: string) {
    const page = await browser.newPage({ reducedMotion: 'reduce', ...options });
    await page.goto((await pair.call('POST /login-links', {})).loginUrl);
    await page.waitForURL(/\/rooms/);
    await page.goto(pair.url + path);
    if (options === DESKTOP) await page.getByRole('navigation', { name: 'Main' }).getByText('prices rounded').waitFor();
    await page.getByText(last).first().waitFor();
    await shortenHome(page, home);
    const file = join('docs/images', `${name}.png`);
    await page.screenshot({ path: join(ROOT, file) });
    await page.close();
    console.log(file);
  }

  await take('conversation', `/rooms/${room}/${conversation}`, DESKTOP, 'Allow once');
  await take('review', `/tasks/${task}`, DESKTOP, 'WELCOME');
  await take('phone', `/rooms/${room}/${conversation}`, PHONE, 'Allow once');
  await take('history', `/sessions/${device}/${session}`, DESKTOP, 'Keep prices in cents');
}

const removeBuild = await privateBuild({ web: true });
try {
  const pair = await startPair();
  try {
    const browser = await launchBrowser();
    await takeAll(browser, pair).finally(() => browser.close());
  } finally {
    await pair.close();
  }
} finally {
  removeBuild();
}
