import { readFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright-core';
import { launchBrowser } from '../../test/kit/browser.ts';
import type { Figure } from '../figure.ts';
import { compare, faultOf, type Timing, type Timings } from '../sweep/compare.ts';
import { preparations } from '../sweep/preparations.ts';
import { onStage, type Stage } from '../sweep/stage.ts';

const ROUTER = readFileSync(new URL('../../web/router.tsx', import.meta.url), 'utf8');
const PATHS = [...ROUTER.matchAll(/\bpath: '(\/[^']*)'/g)].map(([, path]) => path);

/**
 * Runs in the page, and so is text. The content shows when no call is under way, nothing says that it is loading, and
 * the browser has drawn that. It must then stay so, since one answer can lead to another call.
 */
const WATCH = `{
  let [calls, started] = [0, 0];
  const plain = fetch;
  window.fetch = (...given) => (calls++, started++, plain(...given).finally(() => calls--));
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const loading = () => [...document.querySelectorAll('[role=status]')].some((one) => /^Loading/.test(one.textContent));
  window.shown = (async () => {
    for (let since, before; performance.now() < 30000; before = started) {
      await drawn();
      const quiet = calls === 0 && started === before && document.querySelector('h1') && !loading();
      since = quiet ? (since ?? performance.now()) : undefined;
      if (!(performance.now() - since > 150)) continue;
      const answers = performance.getEntriesByType('resource').filter(({ initiatorType }) => initiatorType === 'fetch');
      const fault = [...document.querySelectorAll('[role=alert]')].map((one) => one.textContent).join('');
      return fault ? { fault } : { ms: since, bytes: answers.reduce((sum, one) => sum + one.decodedBodySize, 0) };
    }
    return { fault: 'It did not show within 30 s.' };
  })();
}`;

export async function measure(): Promise<Figure[]> {
  const browser = await launchBrowser();
  try {
    const small = await onStage('small', (stage) => timeScreens(browser, stage));
    const large = await onStage('large', (stage) => timeScreens(browser, stage));
    return compare({ names: PATHS, small, large, atMost: 1_000, excused: {} });
  } finally {
    await browser.close();
  }
}

async function addressesOn(stage: Stage): Promise<Record<string, string>> {
  const { ids, hub } = stage;
  return {
    '/invite': `/invite#${ids.code}`,
    '/reset': `/reset${new URL((await hub.call('POST /members/:id/reset', { id: ids.leaver })).url).hash}`,
    '/search': '/search?q=the',
    '/rooms/$room': `/rooms/${ids.general}`,
    '/rooms/$room/$conversation': `/rooms/${ids.room}/${ids.conversation}`,
    '/inbox/$item': `/inbox/${ids.item}`,
    '/files/$': '/files',
    '/tasks/$task': `/tasks/${ids.task}`,
    '/sessions/$device': `/sessions/${ids.device}`,
    '/sessions/$device/$session': `/sessions/${ids.device}/codex:1`,
    '/join/$code': `/join/${await preparations(stage).join()}`,
  };
}

async function timeScreens(browser: Browser, stage: Stage): Promise<Timings> {
  const addresses = await addressesOn(stage);
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, baseURL: stage.hub.url });
  await context.addInitScript(WATCH);
  const page = await context.newPage();
  const timings: Timings = new Map();
  // Before signing in, or it would lead on. The first visit only fills the browser's cache.
  await visit(page, '/login');
  timings.set('/login', await visit(page, '/login'));
  await page.goto((await stage.people.author.call('POST /login-links', {})).loginUrl);
  await page.waitForURL(/\/rooms/);
  for (const path of PATHS.filter((one) => one !== '/login')) {
    const address = addresses[path] ?? path;
    if (!address.includes('$')) timings.set(path, await visit(page, address));
  }
  await context.close();
  return timings;
}

async function visit(page: Page, address: string): Promise<Timing> {
  await page.goto('about:blank');
  await page.goto(address, { waitUntil: 'commit' });
  const timing = await page.evaluate<Timing>('shown');
  return 'fault' in timing ? faultOf(timing.fault) : timing;
}
