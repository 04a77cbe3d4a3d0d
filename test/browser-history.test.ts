import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { accessibilityFaults, button, launchBrowser, newPage, PHONE, signIn } from './kit/browser.ts';
import { BY_HAND, runByHand } from './kit/hand-run.ts';
import { type Pair, startPair } from './kit/pair.ts';

const LONG = { id: randomUUID(), messages: 3_000 };

let browser: Browser;
let pair: Pair;
let longFile: string;
let short: string;

const link = (within: Page | Locator, name: string | RegExp) => within.getByRole('link', { name });
const transcript = (page: Page) => page.getByRole('region', { name: 'Transcript' });
const said = (page: Page, text: string) => transcript(page).getByText(text, { exact: true });

/** A line of a Claude Code session that is too long to make by running it. */
function line(n: number, text = `Remark ${n}`): string {
  const role = n % 2 ? 'assistant' : 'user';
  const message = { role, content: n % 2 ? [{ type: 'text', text }] : text };
  const timestamp = new Date(Date.UTC(2025, 0, 1, 0, 0, n)).toISOString();
  const ids = { uuid: `line-${n}`, parentUuid: n ? `line-${n - 1}` : null, sessionId: LONG.id };
  return `${JSON.stringify({ type: role, ...ids, cwd: '/long', timestamp, message })}\n`;
}

function inSight(element: Locator): Promise<boolean> {
  return element.boundingBox().then((box) => box !== null && box.y > 0 && box.y < 900);
}

beforeAll(async () => {
  [browser, pair] = await Promise.all([launchBrowser(), startPair()]);
  const home = pair.env.HOME ?? '';
  const folder = join(home, '.claude/projects/-long');
  mkdirSync(folder, { recursive: true });
  longFile = join(folder, `${LONG.id}.jsonl`);
  writeFileSync(longFile, Array.from({ length: LONG.messages }, (_, n) => line(n)).join(''));

  pair.model.script('count the gulls', [{ text: 'Eleven gulls.' }]);
  pair.model.script('survey the harbour', [
    ...[1, 2, 3].map((n) => ({ tool: 'Bash', input: { command: `echo berth-$((${n} * 7))` } })),
    ...BY_HAND['claude-code'].delegate('count the gulls'),
    { text: `The **quay** is sound. ![map](${pair.model.url}/map.png) <img src="${pair.model.url}/map.png">` },
  ]);
  const run = { home, cwd: pair.folder(), modelUrl: pair.model.url, prompt: 'survey the harbour' };
  short = await runByHand('claude-code', run);
});
afterAll(() => Promise.all([browser.close(), pair.close()]));

test('once its computer shares it, a hand-run session is found in the sidebar and read with its sub-agent', async () => {
  const page = await signIn(await newPage(browser), pair);
  await page.goto(`${pair.url}/search?q=quay`);
  await page.getByText(/Sessions on laptop were not searched/).waitFor();
  const sidebar = page.getByRole('navigation', { name: 'Main' });
  await link(sidebar, /All sessions.*not shared/).click();
  await page.getByRole('status').getByText('gangway allow --history').waitFor();

  await pair.cli(['allow', '--history']);
  const list = page.getByRole('list', { name: 'Sessions', exact: true });
  await link(list, /survey the harbour.*1 sub-agent/).waitFor();
  await link(list, /Remark 0/).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel('Harness').selectOption('Codex');
  await page.getByText('No session fits').waitFor();

  await sidebar.getByLabel('Find a session').fill('harbour');
  await link(sidebar, /Remark 0/).waitFor({ state: 'detached' });
  await link(sidebar, /survey the harbour.*Claude/).click();
  await transcript(page).locator('strong', { hasText: 'quay' }).waitFor();
  expect(await transcript(page).locator('img').count()).toBe(0);
  await page.getByText(`claude --resume ${short}`).waitFor();
  await page.getByRole('button', { name: /^4 calls/ }).click();
  await page.getByRole('button', { name: /^Bash.*2 \* 7/ }).click();
  await transcript(page).getByText('berth-14').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await link(transcript(page), 'Sub-agent').click();
  await said(page, 'Eleven gulls.').waitFor();
  await page.locator('summary', { hasText: '1 sub-agent' }).click();
  await link(page.getByRole('navigation', { name: 'Sub-agents' }), /survey the harbour/).click();
  await said(page, 'survey the harbour').waitFor();
});

test('a long session opens at a hit, scrolls both ways within bounds, and follows what is written', async () => {
  await pair.cli(['allow', '--history']);
  const page = await signIn(await newPage(browser), pair);
  await page.goto(`${pair.url}/search?kind=session&q=%22Remark+1500%22`);
  await link(page.getByRole('list', { name: 'Hits' }), /Remark 1500.*laptop/).click();
  const hit = transcript(page).locator('[aria-current=location]');
  expect(await hit.textContent()).toContain('Remark 1500');
  await page.reload();
  expect(await inSight(hit)).toBe(true);

  const shown = async () => (await transcript(page).locator('.markdown').allTextContents()).map((t) => +t.slice(7));
  async function scroll(edge: 0 | -1, isFarEnough: (remark: number) => boolean) {
    for (let at = (await shown()).at(edge) ?? 0; !isFarEnough(at); at = (await shown()).at(edge) ?? 0) {
      await transcript(page).evaluate((box, top) => box.scrollTo({ top }), edge * -1e9);
      await expect.poll(async () => (await shown()).at(edge)).not.toBe(at);
      expect(await inSight(said(page, `Remark ${at}`))).toBe(true);
    }
    const remarks = await shown();
    expect(remarks.length).toBeLessThanOrEqual(600);
    expect(remarks).toEqual(remarks.map((_, n) => (remarks[0] ?? 0) + n));
  }
  await scroll(0, (remark) => remark < 800);
  await scroll(-1, (remark) => remark > 1700);

  await button(page, 'To the end').click();
  await said(page, 'Remark 2999').waitFor();
  appendFileSync(longFile, line(LONG.messages, 'Just now'));
  expect(await inSight(said(page, 'Just now'))).toBe(true);
  writeFileSync(longFile, line(0, 'Begun anew'));
  await said(page, 'Begun anew').waitFor();
  expect(await transcript(page).getByRole('article').count()).toBe(1);

  await pair.device.end();
  await page.getByRole('status').getByText('laptop is offline').waitFor();
  appendFileSync(longFile, line(1, 'Written meanwhile'));
  await pair.device.start();
  await said(page, 'Written meanwhile').waitFor();
});

test('the dashboard opens at a session, follows it, and searches', async () => {
  const page = await newPage(browser, PHONE);
  await page.goto(`${(await pair.cli(['ui', '--no-open'])).stdout.trim()}#/sessions/claude-code:${LONG.id}`);
  await transcript(page).waitFor();
  expect(page.url()).not.toContain('key');
  appendFileSync(longFile, line(LONG.messages + 1, 'Seen on the dashboard'));
  await said(page, 'Seen on the dashboard').waitFor();

  await link(page, 'Sessions').click();
  await link(page, /survey the harbour/).waitFor();
  await page.getByLabel('Search all that was said').fill('quay');
  await link(page.getByRole('list', { name: 'Hits' }), /quay/).click();
  await transcript(page).locator('[aria-current=location]', { hasText: 'quay' }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
});
